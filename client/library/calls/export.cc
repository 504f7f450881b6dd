// Client's calls that read a store in bulk.

#include <utility>

#include "client/library/calls/calls.h"
#include "client/library/page_stream.h"

namespace hitd {
inline namespace api {
namespace {

constexpr size_t kPlainRowFields = 2;

std::vector<BucketCount> DecodeBuckets(Field text) {
  absl::StatusOr<std::vector<BucketCount>> buckets = ParseBucketCounts(text.View());
  text.Require(buckets.ok());
  return buckets.ok() ? *std::move(buckets) : std::vector<BucketCount>();
}

template <typename Row>
Row DecodeRow(Field fields);

template <>
KeyRow DecodeRow(Field fields) {
  KeyRow row = {.key = fields[0].Text(), .content = fields[1].Content()};
  if (fields.size() == kPlainRowFields) return row;
  row.expires_at_ms = fields[2].Integer();
  row.flags = static_cast<uint32_t>(fields[3].Integer());
  row.history = DecodeBuckets(fields[4]);
  return row;
}

template <>
ChangedCounter DecodeRow(Field fields) {
  ChangedCounter row = {.key = fields[0].Text(),
                        .expires_at_ms = fields[2].Integer(),
                        .is_whole = fields[3].Flag(),
                        .history = DecodeBuckets(fields[4])};
  if (!fields[1].is_nil()) row.total = fields[1].Integer();
  return row;
}

}  // namespace

template <typename Row>
absl::StatusOr<std::vector<Row>> RowPages<Row>::Next() {
  if (const std::optional<absl::Status>& end = stream_->end()) {
    if (!end->ok()) return *end;
    return std::vector<Row>();
  }
  auto rows = Decode(stream_->Next(), [](Field page) { return page.Each(DecodeRow<Row>); });
  if (!rows.ok() || rows->empty()) stream_->End(rows.status());
  return rows;
}

template class RowPages<KeyRow>;
template class RowPages<ChangedCounter>;

absl::StatusOr<ExportSnapshot> Client::Export(std::string_view prefix,
                                              const ExportOptions& options) {
  Request request("HIT.EXPORT", Request::Key{prefix});
  if (options.history) request.Add("HISTORY");
  return Decode(channel_->Ask(request), [this](Field reply) {
    return ExportSnapshot{reply[0].Text(), reply[1].Integer(), reply[2].Integer(),
                          RowPages<KeyRow>(std::make_shared<wire::PageStream>(channel_))};
  });
}

absl::StatusOr<ChangeSnapshot> Client::Changes(int64_t since, std::string_view prefix) {
  const Request request("HIT.CHANGES", since, Request::Key{prefix});
  return Decode(channel_->Ask(request), [this](Field reply) {
    return ChangeSnapshot{reply[0].Text(), reply[1].Integer(), reply[2].Flag(),
                          RowPages<ChangedCounter>(std::make_shared<wire::PageStream>(channel_))};
  });
}

absl::Status Client::StopChanges() { return Acknowledged(channel_->Ask(Request("HIT.NOCHANGES"))); }

absl::StatusOr<bool> Client::Hold(std::string_view name) {
  const absl::Status held = Acknowledged(channel_->Ask(Request("HIT.HOLD", Request::Key{name})));
  if (held.ok() || wire::IsRefusal(held, "BUSY")) return held.ok();
  return held;
}

}  // namespace api
}  // namespace hitd
