#pragma once

// A frame's payload is a run of records. Each holds an outcome and not a command, so replay runs
// no rule and never reads the clock.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "storage/encoding/coding.h"
#include "storage/encoding/value_coding.h"
#include "storage/key.h"
#include "storage/value.h"

namespace hitd {

// These numbers are stored.
enum class RecordType : uint8_t {
  kSet = 0,
  kIncrement = 1,
  kCensus = 2,
  kSplice = 3,
  kFlush = 4,
  kHistory = 5
};

// What a record may take beside its name and its value's bytes.
inline constexpr size_t kMaxRecordOverheadBytes = 4 + kMaxValueOverheadBytes + 2 * kMaxVarintBytes;

struct Record {
  static constexpr int kSpaceBits = 5;

  bool has_key() const { return type != RecordType::kCensus && type != RecordType::kFlush; }

  RecordType type = RecordType::kSet;
  Space space = 0;
  std::string_view name;     // If it has a key.
  Value value;               // The same. For kSplice, its bytes are only the new ones.
  int64_t delta = 0;         // kIncrement.
  Kept kept;                 // kSplice.
  uint32_t base = 0;         // kSplice: the Fingerprint() of the bytes that it applies to.
  std::string_view history;  // kHistory, which is a kSet that also replaces the key's history.
  Census census;             // kCensus.
};

// Quick for any size, and enough to keep a salvage from splicing the wrong bytes.
uint32_t Fingerprint(std::string_view bytes);

inline char* PutRecordHead(char* out, RecordType type, Space space) {
  return PutFixed(out, static_cast<uint8_t>(static_cast<int>(type) << Record::kSpaceBits | space));
}

inline char* PutSetRecord(char* out, const Key& key, const Value& value) {
  return PutValue(PutString(PutRecordHead(out, RecordType::kSet, key.space), key.name), value);
}

inline char* PutHistoryRecord(char* out, const Key& key, const Value& value,
                              std::string_view history) {
  out = PutString(PutRecordHead(out, RecordType::kHistory, key.space), key.name);
  return PutString(PutValue(out, value), history);
}

// An increment is written in two parts, so that the second can be rewritten in place.
inline char* PutIncrementKey(char* out, const Key& key) {
  return PutString(PutRecordHead(out, RecordType::kIncrement, key.space), key.name);
}
inline char* PutIncrementOutcome(char* out, const Value& value, int64_t delta) {
  return PutSigned(PutValue(out, value), delta);
}

inline char* PutSpliceRecord(char* out, const Key& key, std::string_view base, const Kept& kept,
                             const Value& tail) {
  out = PutValue(PutString(PutRecordHead(out, RecordType::kSplice, key.space), key.name), tail);
  return PutFixed(PutVarint(PutVarint(out, kept.offset), kept.size_bytes), Fingerprint(base));
}

inline char* PutCensusRecord(char* out, Space space, const Census& census) {
  out = PutRecordHead(out, RecordType::kCensus, space);
  return PutVarint(PutVarint(PutVarint(out, census.keys), census.expiring_keys),
                   census.value_bytes);
}

// Sets the fields that the record's type has. Returns false if it is malformed.
inline bool GetRecord(Decoder& in, Record& record) {
  const auto head = in.Fixed<uint8_t>();
  record.type = static_cast<RecordType>(head >> Record::kSpaceBits);
  record.space = head & ((1U << Record::kSpaceBits) - 1);
  if (record.type > RecordType::kHistory || record.space >= kSpaceCount) return false;
  if (record.type == RecordType::kCensus) record.census = {in.Varint(), in.Varint(), in.Varint()};
  if (!record.has_key()) return in.ok();

  record.name = in.String();
  record.value = GetValue(in);
  record.delta = record.type == RecordType::kIncrement ? in.Signed() : 0;
  if (record.type == RecordType::kSplice) {
    record.kept = {static_cast<uint32_t>(in.Varint()), static_cast<uint32_t>(in.Varint())};
    record.base = in.Fixed<uint32_t>();
  }
  if (record.type == RecordType::kHistory) record.history = in.String();
  return in.ok() && record.name.size() <= kMaxNameBytes;
}

}  // namespace hitd
