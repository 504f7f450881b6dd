#include "tools/fleet/ship/row_sender.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "storage/status_macros.h"
#include "tools/fleet/clickhouse/sql.h"
#include "tools/fleet/tables/split_count.h"

namespace hitd::fleet {
namespace {

constexpr size_t kBatchBytes = size_t{8} << 20;

}  // namespace

RowSender::RowSender(ClickHouse& server, const Shipment& shipment, const UnitTimes& cutoffs)
    : server_(server),
      shipment_(shipment),
      cutoffs_(cutoffs),
      totals_(server.endpoint(), "total_rows"),
      history_{{Stream(server.endpoint(), "history_rows"),
                Stream(server.endpoint(), "history_rows"),
                Stream(server.endpoint(), "history_rows")}} {}

absl::Status RowSender::Add(const ChangedCounter& counter, const std::optional<WideCount>& total,
                            std::span<const BucketCount> history) {
  ++counters_;
  // In a full shipment, the new floor does the deleting.
  if (total || !shipment_.is_full) {
    const SplitCount count(total.value_or(0));
    totals_.rows().Add(counter.key, shipment_.origin, shipment_.stamp, count.high, count.low,
                       !total.has_value(), counter.expires_at_ms);
    HITD_RETURN_IF_ERROR(totals_.SendIfFull());
  }
  for (const BucketCount& bucket : history) {
    if (bucket.resolution == Resolution::kDay) first_day_ = std::min(first_day_, bucket.start);
    if (bucket.start < cutoffs_[bucket.resolution]) continue;
    ++buckets_;
    const SplitCount count(bucket.count);
    Stream& stream = history_[bucket.resolution];
    stream.rows().Add(static_cast<int8_t>(bucket.resolution), counter.key, bucket.start,
                      shipment_.origin, shipment_.stamp, count.high, count.low);
    HITD_RETURN_IF_ERROR(stream.SendIfFull());
  }
  if (!counter.is_whole || shipment_.is_full) return absl::OkStatus();
  has_erased_ = true;
  erased_keys_.push_back(counter.key);
  erased_bytes_ += counter.key.size();
  const bool has_room = erased_keys_.size() < kMaxListedKeys && erased_bytes_ < kMaxListedKeyBytes;
  return has_room ? absl::OkStatus() : Flush();
}

absl::Status RowSender::Flush() {
  HITD_RETURN_IF_ERROR(totals_.Send());
  for (Stream& stream : history_.values) HITD_RETURN_IF_ERROR(stream.Send());
  HITD_RETURN_IF_ERROR(totals_.Wait());
  for (Stream& stream : history_.values) HITD_RETURN_IF_ERROR(stream.Wait());
  if (erased_keys_.empty()) return absl::OkStatus();
  // Only now do the buckets that these keys still have bear this shipment's stamp.
  erased_bytes_ = 0;
  return Restamp("toInt64(0), toUInt32(0)", KeyIsOneOf(std::exchange(erased_keys_, {})));
}

absl::Status RowSender::CarryOver(Stamp old_floor, const UnitTimes& horizons) {
  for (const Resolution unit : kUnits) {
    if (horizons[unit] <= cutoffs_[unit]) continue;
    HITD_RETURN_IF_ERROR(
        Restamp("high, low",
                fmt::format("unit = '{}' AND start >= {} AND start < {} AND stamp >= {} AND {}",
                            ResolutionName(unit), cutoffs_[unit], horizons[unit], old_floor,
                            KeyStartsWith(shipment_.prefix))));
  }
  return absl::OkStatus();
}

absl::Status RowSender::Restamp(const char* count, const std::string& condition) {
  return server_.Execute(fmt::format(
      "INSERT INTO {0} SELECT unit, key, start, origin, toUInt64({1}), {2} FROM {0} FINAL "
      "WHERE origin = {3} AND stamp < {1} AND (high != 0 OR low != 0) AND {4}",
      server_.Table("history_rows"), shipment_.stamp, count, shipment_.origin, condition));
}

RowSender::Stream::Stream(const Endpoint& endpoint, const char* table)
    : endpoint_(endpoint), table_(table) {
  filling_.Reserve(kBatchBytes);
  sending_.Reserve(kBatchBytes);
}

absl::Status RowSender::Stream::SendIfFull() {
  return filling_.bytes().size() < kBatchBytes ? absl::OkStatus() : Send();
}

absl::Status RowSender::Stream::Send() {
  if (filling_.bytes().empty()) return absl::OkStatus();
  HITD_RETURN_IF_ERROR(Wait());
  std::swap(filling_, sending_);
  filling_.Clear();
  if (!server_) server_.emplace(endpoint_);
  sent_ = std::async(std::launch::async, [this] { return server_->Insert(table_, sending_); });
  return absl::OkStatus();
}

absl::Status RowSender::Stream::Wait() { return sent_.valid() ? sent_.get() : absl::OkStatus(); }

}  // namespace hitd::fleet
