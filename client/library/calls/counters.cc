// Client's calls that count.

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include "client/library/calls/calls.h"

namespace hitd::inline api {
namespace {

std::string WindowWord(const ActionLimit::Window& window) {
  if (const auto* calendar_unit = std::get_if<std::string>(&window)) return *calendar_unit;
  return absl::StrCat(std::get<std::chrono::milliseconds>(window).count(), "ms");
}

}  // namespace

absl::StatusOr<int64_t> Client::Add(std::string_view key, int64_t delta) {
  return Decode(channel_->Change(Request("INCRBY", Request::Key{key}, delta)), wire::AsInteger);
}

absl::StatusOr<AddReply> Client::AddWithin(std::string_view key, int64_t delta,
                                           const AddOptions& options) {
  Request request("INCREX", Request::Key{key}, "BYINT", delta);
  if (options.min) request.Add("LBOUND", *options.min);
  if (options.max) request.Add("UBOUND", *options.max);
  if (options.ttl) request.Add("PX", options.ttl->count(), "ENX");
  return Decode(channel_->Change(request), [delta](Field reply) {
    return AddReply{.added = reply[1].Integer() == delta, .total = reply[0].Integer()};
  });
}

absl::Status Client::AddMany(std::span<const Increment> increments) {
  if (increments.empty()) return absl::OkStatus();
  Request request("HIT.ADD");
  for (const auto& [key, delta] : increments) request.Add(Request::Key{key}, delta);
  return Acknowledged(channel_->Change(request));
}

absl::StatusOr<std::vector<int64_t>> Client::Get(Keys keys) {
  const auto contents = Read(keys);
  if (!contents.ok()) return contents.status();
  std::vector<int64_t> totals;
  for (size_t i = 0; i < keys.size(); ++i) {
    const KeyContent& content = (*contents)[i];
    if (content.type == KeyContent::Type::kBytes || content.type == KeyContent::Type::kLimit) {
      return absl::FailedPreconditionError(absl::StrCat(
          "the value of \"", absl::Utf8SafeCHexEscape(keys[i]), "\" is ",
          content.type == KeyContent::Type::kLimit ? "a limit, " : "", "not a counter"));
    }
    totals.push_back(content.total);
  }
  return totals;
}

absl::StatusOr<AttemptReply> Client::Attempt(std::span<const ActionLimit> limits,
                                             const AttemptOptions& options) {
  Request request("HIT.LIMIT");
  for (const ActionLimit& limit : limits) {
    if (&limit != limits.data()) request.Add("AND");
    request.Add(Request::Key{limit.key}, limit.max, WindowWord(limit.window));
  }
  request.Add("COST", options.cost);
  if (options.peek) request.Add("PEEK");
  if (options.zone) request.Add("ZONE", *options.zone);
  return Decode(options.peek ? channel_->Ask(request) : channel_->Change(request), [](Field reply) {
    return AttemptReply{reply[0].Flag(), reply[1].Integer(),
                        std::chrono::milliseconds(reply[2].Integer())};
  });
}

}  // namespace hitd::inline api
