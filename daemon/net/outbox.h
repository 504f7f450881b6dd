#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <absl/container/inlined_vector.h>

#include "storage/encoding/byte_buffer.h"

namespace hitd::daemon {

// A connection's replies, each held back until the frame that it depends on is acknowledged.
class Outbox {
 public:
  // With this much unsent, commands whose replies are large wait for the client.
  static constexpr size_t kFullBytes = size_t{256} << 10;

  ByteBuffer& bytes() { return bytes_; }
  size_t capacity_bytes() const { return bytes_.capacity(); }
  size_t unsent_bytes() const { return bytes_.size() - sent_; }
  bool empty() const { return bytes_.empty(); }
  bool has_held() const { return !holds_.empty(); }

  // The bytes from `offset` on must wait for frame `sequence`.
  void Hold(size_t offset, uint64_t sequence) {
    if (offset < bytes_.size() && (holds_.empty() || holds_.back().sequence < sequence)) {
      holds_.push_back({sequence, offset});
    }
  }

  // What may be sent now.
  std::string_view Release(uint64_t acknowledged_sequence) {
    while (!holds_.empty() && holds_.front().sequence <= acknowledged_sequence) {
      holds_.erase(holds_.begin());
    }
    return bytes_.view()
        .substr(0, holds_.empty() ? bytes_.size() : holds_.front().offset)
        .substr(sent_);
  }

  void MarkSent(size_t size_bytes) {
    sent_ += size_bytes;
    // Moving the rest only once it is the smaller part keeps the cost linear.
    if (sent_ < bytes_.size() - sent_) return;
    bytes_.RemovePrefix(sent_);
    for (HoldPoint& hold : holds_) hold.offset -= sent_;
    sent_ = 0;
  }

  void Clear() {
    bytes_.Truncate(0);
    holds_.clear();
    sent_ = 0;
  }

 private:
  struct HoldPoint {
    uint64_t sequence;
    size_t offset;
  };

  ByteBuffer bytes_;
  size_t sent_ = 0;
  absl::InlinedVector<HoldPoint, 2> holds_;
};

}  // namespace hitd::daemon
