#include "storage/query/key_reader.h"

#include <algorithm>

#include "storage/log/frame_walk.h"
#include "storage/log/record.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

KeyFacts FactsOf(const Value& value) { return {value.kind, value.attributes.expires_at_ms}; }

}  // namespace

absl::Status KeyReader::Read(const KeyScan& scan) {
  // A fold may remove a segment right after the snapshot. The next snapshot then starts further on.
  for (LogPosition tried;; tried = start_) {
    absl::Status status = ReadOnce(scan);
    if (!absl::IsNotFound(status) || start_ == tried) return status;
  }
}

void KeyReader::Forget() {
  start_ = end_ = {};
  recent_.clear();
  flushed_spaces_ = 0;
}

absl::Status KeyReader::ReadOnce(const KeyScan& scan) {
  const std::string first_row = RowOf(scan.space, std::max(scan.prefix, scan.first_name));
  const std::string end_row = RowAfterPrefix(RowOf(scan.space, scan.prefix));
  auto next = recent_.end();
  bool more = true;
  const auto offer = [&](std::string_view row, const KeyFacts& facts) {
    if (facts.kind != Kind::kAbsent) more = scan.visit(row.substr(1), facts);
  };
  const auto offer_recent_before = [&](std::string_view row) {
    for (; more && next != recent_.end() && next->first < row; ++next)
      offer(next->first, next->second);
  };
  HITD_ASSIGN_OR_RETURN(const TotalsReader reader, totals_.ReadSnapshot());
  HITD_RETURN_IF_ERROR(CatchUp(reader.snapshot()->state, scan.sequence));
  next = recent_.lower_bound(first_row);
  HITD_RETURN_IF_ERROR(
      reader.Scan(first_row, end_row, [&](std::string_view row, const Value& value) {
        if ((flushed_spaces_ >> scan.space & 1) != 0) return false;
        offer_recent_before(row);
        if (more && (next == recent_.end() || next->first != row)) offer(row, FactsOf(value));
        return more;
      }));
  offer_recent_before(end_row);
  return absl::OkStatus();
}

absl::Status KeyReader::CatchUp(const TotalsState& state, uint64_t sequence) {
  if (state.position != start_) {
    Forget();
    start_ = end_ = state.position;
  }
  return WalkFrames(
      folder_, state.store_id, end_, [&] { return end_.sequence < sequence; },
      [&](const Frame& frame) { return Remember(frame); });
}

absl::Status KeyReader::Remember(const Frame& frame) {
  Record record;
  std::string row;
  for (Decoder in(frame.payload); !in.done();) {
    if (!GetRecord(in, record)) return MalformedRecord();
    row.assign(1, static_cast<char>(record.space));
    if (record.has_key()) recent_[row.append(record.name)] = FactsOf(record.value);
    if (record.type == RecordType::kFlush) {
      recent_.erase(recent_.lower_bound(row), recent_.lower_bound(RowAfterPrefix(row)));
      flushed_spaces_ |= 1U << record.space;
    }
  }
  return absl::OkStatus();
}

}  // namespace hitd
