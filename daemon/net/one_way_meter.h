#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace hitd::daemon {

// Tells whether a connection is a trickle: for a while it has wanted no reply, and has sent so
// little that its socket would not fill between two rounds of Trickles.
class OneWayMeter {
 public:
  bool is_trickle() const { return is_trickle_; }

  void NoteReply() { *this = {}; }

  void NoteRead(size_t requests, size_t size_bytes, uint64_t now_ms) {
    const size_t load = std::max(requests, size_bytes / kBytesPerRequest);
    if (reads_++ == 0) since_ms_ = now_ms;
    load_ += load;
    if (load > kBurst) is_trickle_ = false;
    if (reads_ < kMinReads || now_ms < since_ms_ + kMinSpanMs) return;
    is_trickle_ = load <= kBurst && load_ <= kMaxPerMs * (now_ms - since_ms_);
    reads_ = load_ = 0;
  }

 private:
  // A Unix socket holds about 270 small writes.
  static constexpr size_t kBurst = 256;
  static constexpr size_t kMaxPerMs = 32;
  static constexpr size_t kBytesPerRequest = 256;
  static constexpr size_t kMinReads = 16;
  static constexpr uint64_t kMinSpanMs = 100;

  uint64_t since_ms_ = 0;
  size_t reads_ = 0;
  size_t load_ = 0;
  bool is_trickle_ = false;
};

}  // namespace hitd::daemon
