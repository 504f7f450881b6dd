#include "storage/fold/replay.h"

#include <array>
#include <span>
#include <string>

#include "storage/log/frame_walk.h"
#include "storage/log/record.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

// Applies records in runs, so that the cache misses of their keys overlap.
class Replayer {
 public:
  Replayer(const TotalsReader& base, const ReplayTarget& target, Censuses& censuses)
      : base_(base),
        changes_(target.table),
        history_(target.history),
        only_(target.only),
        censuses_(censuses) {}

  absl::Status Apply(const Frame& frame) {
    stamp_ = static_cast<uint32_t>(frame.sequence);
    all_fit_ = true;
    if (history_ != nullptr) history_->BeginFrame(frame.time_ms);
    for (Decoder in(frame.payload); !in.done();) {
      Record& record = records_[count_];
      if (!GetRecord(in, record)) return MalformedRecord();
      if (record.has_key() && IsWanted(record)) keys_[count_++] = Key(record.space, record.name);
      if (record.type == RecordType::kCensus) censuses_[record.space] = record.census;
      if (count_ == kRun || (count_ > 0 && (in.done() || record.type == RecordType::kFlush))) {
        HITD_RETURN_IF_ERROR(ApplyRun());
      }
      if (record.type == RecordType::kFlush) changes_.Clear(record.space);
    }
    return all_fit_ ? absl::OkStatus()
                    : absl::InvalidArgumentError("a record does not fit the value before it");
  }

 private:
  static constexpr size_t kRun = 64;

  bool IsWanted(const Record& record) const {
    return only_ == nullptr || (record.space == only_->space && only_->Holds(record.name));
  }

  absl::Status ApplyRun() {
    changes_.Prefetch({keys_.data(), count_});
    for (size_t i = 0; i < count_; ++i) {
      const Key& key = keys_[i];
      const Record& record = records_[i];
      Entry* entry = changes_.Find(key);
      const bool has_history = history_ != nullptr && key.space == kHistoryDatabase;
      const Deltas::Mark mark = has_history ? history_->Note(entry, record) : Deltas::Mark{stamp_};
      if (record.type == RecordType::kSplice) [[unlikely]] {
        HITD_RETURN_IF_ERROR(Splice(key, record, entry));
        if (entry == nullptr) continue;
      } else {
        entry = &changes_.Assign(key, entry, record.value);
      }
      entry->frame = mark.event;
      entry->heat = mark.state;
    }
    count_ = 0;
    return absl::OkStatus();
  }

  absl::Status Splice(const Key& key, const Record& record, Entry*& entry) {
    if (entry == nullptr && !changes_.was_cleared(key.space)) {
      const std::string row = RowOf(key.space, key.name);
      const std::array<std::string_view, 1> rows = {row};
      HITD_RETURN_IF_ERROR(base_.Get(rows, [&](std::string_view /*row*/, const Value& value) {
        entry = &changes_.Assign(key, nullptr, value);
        return true;
      }));
    }
    if (entry != nullptr && entry->has_block() && entry->kind == record.value.kind &&
        uint64_t{record.kept.offset} + record.kept.size_bytes <= entry->bytes().size() &&
        Fingerprint(entry->bytes()) == record.base) {
      entry = &changes_.Splice(key, *entry, record.kept, record.value);
    } else {
      all_fit_ = false;
    }
    return absl::OkStatus();
  }

  const TotalsReader& base_;
  MemoryTable& changes_;
  Deltas* history_;
  const KeyRange* only_;
  Censuses& censuses_;
  std::array<Key, kRun> keys_;
  std::array<Record, kRun> records_;
  size_t count_ = 0;
  uint32_t stamp_ = 0;
  bool all_fit_ = true;
};

}  // namespace

absl::Status ReplayFrame(const Frame& frame, const TotalsReader& base, const ReplayTarget& target,
                         Censuses& censuses) {
  return Replayer(base, target, censuses).Apply(frame);
}

absl::Status ReplayWhile(const DataFolder& folder, const TotalsReader& base,
                         const ReplayTarget& target, TotalsState& state,
                         absl::FunctionRef<bool()> more) {
  Replayer replayer(base, target, state.censuses);
  return WalkFrames(folder, state.store_id, state.position, more,
                    [&](const Frame& frame) { return replayer.Apply(frame); });
}

absl::Status Replay(const DataFolder& folder, const Totals& base, const LogPosition& end,
                    size_t limit_bytes, const ReplayTarget& target, TotalsState& state) {
  HITD_ASSIGN_OR_RETURN(const TotalsReader reader, base.Read());
  return ReplayWhile(folder, reader, target, state,
                     [&] { return state.position != end && target.content_bytes() < limit_bytes; });
}

}  // namespace hitd
