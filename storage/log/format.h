#pragma once

// The framing of a segment. docs/log-format.md gives the grammar and an example.

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "storage/files/file_system.h"

namespace hitd {

// Of the whole data folder; both the segments and the totals carry it.
inline constexpr uint32_t kFormatVersion = 1;

using StoreId = std::array<uint8_t, 16>;
StoreId RandomStoreId();
std::string FormatStoreId(const StoreId& id);  // As a UUID.

// Refuses a version that this build cannot read. `where` is the file that carries it.
absl::Status CheckFormatVersion(uint32_t version, const Path& where);

struct SegmentHeader {
  static constexpr size_t kBytes = 44;

  bool operator==(const SegmentHeader&) const = default;
  std::array<char, kBytes> Encode() const;
  static std::optional<SegmentHeader> Decode(std::string_view bytes);

  // Mixed into each checksum, so that a frame is valid in one place of one store only.
  uint64_t Salt() const;

  uint32_t version = kFormatVersion;
  StoreId store_id{};
  uint64_t number = 0;
};

// One group commit. Without a payload, it is the marker that seals a segment.
struct Frame {
  static constexpr size_t kHeaderBytes = 40;

  bool is_end_marker() const { return payload.empty(); }
  uint64_t end_offset() const { return offset + kHeaderBytes + payload.size(); }

  void EncodeHeader(uint64_t salt, char* out) const;
  // The payload size that an intact header announces.
  static std::optional<uint32_t> DecodePayloadSize(uint64_t salt, uint64_t offset,
                                                   std::string_view header);
  // `bytes` is such a header and its payload.
  static std::optional<Frame> Decode(uint64_t salt, uint64_t offset, std::string_view bytes);

  uint64_t offset = 0;
  uint64_t sequence = 0;         // An end marker has that of the frame that follows it.
  uint64_t synced_sequence = 0;  // Every frame up to this one was on disk when this was written.
  int64_t time_ms = 0;
  std::string_view payload;
};

// A place between two frames.
struct LogPosition {
  static LogPosition StartOf(uint64_t segment, uint64_t sequence) {
    return {segment, SegmentHeader::kBytes, sequence};
  }
  bool operator==(const LogPosition&) const = default;

  // The place after `frame`, which starts here.
  LogPosition After(const Frame& frame) const {
    if (frame.is_end_marker()) return StartOf(segment + 1, sequence);
    return {segment, frame.end_offset(), frame.sequence};
  }

  uint64_t segment = 0;
  uint64_t offset = 0;
  uint64_t sequence = 0;  // Of the frame before.
};

}  // namespace hitd
