#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "storage/encoding/byte_buffer.h"
#include "storage/log/format.h"
#include "storage/log/record.h"

namespace hitd {

// The records of the next frame, behind room for its header.
class FrameBuilder {
 public:
  FrameBuilder() { Restart(); }

  size_t size_bytes() const { return bytes_.size(); }
  size_t change_count() const { return change_count_; }
  bool empty() const { return bytes_.size() == Frame::kHeaderBytes; }

  void AddSet(const Key& key, const Value& value) {
    NoteOtherChange(key);
    bytes_.EndAt(PutSetRecord(RoomFor(key.name.size() + value.bytes.size()), key, value));
  }

  void AddHistory(const Key& key, const Value& value, std::string_view history) {
    NoteOtherChange(key);
    char* record = RoomFor(key.name.size() + value.bytes.size() + history.size());
    bytes_.EndAt(PutHistoryRecord(record, key, value, history));
  }

  // With `repeated`, the caller knows that this frame already changes the key. Later increments
  // of it then share this record, until a number in it needs another byte.
  void AddIncrement(const Key& key, const Value& value, int64_t delta, bool repeated) {
    ++change_count_;
    if (repeated && Merge(key, value, delta)) return;
    char* record = RoomFor(key.name.size());
    char* outcome = PutIncrementKey(record, key);
    bytes_.EndAt(PutIncrementOutcome(outcome, value, delta));
    if (!repeated) return;
    SlotOf(key) = {.epoch = epoch_,
                   .delta = delta,
                   .outcome_offset = static_cast<uint32_t>(outcome - bytes_.data()),
                   .name_size = static_cast<uint16_t>(key.name.size()),
                   .outcome_size = static_cast<uint8_t>(bytes_.data() + bytes_.size() - outcome),
                   .space = key.space};
  }

  // `base` is the bytes that the key had.
  void AddSplice(const Key& key, std::string_view base, const Kept& kept, const Value& tail) {
    NoteOtherChange(key);
    bytes_.EndAt(
        PutSpliceRecord(RoomFor(key.name.size() + tail.bytes.size()), key, base, kept, tail));
  }

  void AddFlush(Space database) {
    ++epoch_;
    bytes_.EndAt(PutRecordHead(RoomFor(0), RecordType::kFlush, database));
  }

  void AddCensus(Space space, const Census& census) {
    bytes_.EndAt(PutCensusRecord(RoomFor(0), space, census));
  }

  // Trades the finished frame for `buffer`'s memory, and starts the next.
  void TakeInto(ByteBuffer& buffer) {
    bytes_.Swap(buffer);
    Restart();
  }

 private:
  static constexpr size_t kKeepBytes = size_t{2} << 20;

  // An increment record that is the last of its key in the frame.
  struct Shared {
    uint64_t epoch = 0;
    int64_t delta = 0;
    uint32_t outcome_offset = 0;
    uint16_t name_size = 0;
    uint8_t outcome_size = 0;
    Space space = 0;
  };

  void Restart() {
    bytes_.Clear(kKeepBytes);
    bytes_.EndAt(bytes_.Room(Frame::kHeaderBytes) + Frame::kHeaderBytes);
    ++epoch_;
    change_count_ = 0;
  }

  char* RoomFor(size_t bytes) { return bytes_.Room(bytes + kMaxRecordOverheadBytes); }
  Shared& SlotOf(const Key& key) { return shared_[key.hash % shared_.size()]; }
  void NoteOtherChange(const Key& key) {
    SlotOf(key).epoch = 0;
    ++change_count_;
  }

  bool Merge(const Key& key, const Value& value, int64_t delta) {
    Shared& shared = SlotOf(key);
    if (shared.epoch != epoch_ || shared.space != key.space) return false;
    const char* outcome = bytes_.data() + shared.outcome_offset;
    int64_t sum = 0;
    if (!SameBytes({outcome - shared.name_size, shared.name_size}, key.name) ||
        __builtin_add_overflow(shared.delta, delta, &sum)) {
      return false;
    }
    // Tried on the free end first, since it fits only if it is as long as before.
    char* trial = RoomFor(0);
    if (PutIncrementOutcome(trial, value, sum) - trial != shared.outcome_size) return false;
    PutIncrementOutcome(bytes_.data() + shared.outcome_offset, value, sum);
    shared.delta = sum;
    return true;
  }

  ByteBuffer bytes_;
  size_t change_count_ = 0;
  uint64_t epoch_ = 0;
  std::array<Shared, 2048> shared_;
};

}  // namespace hitd
