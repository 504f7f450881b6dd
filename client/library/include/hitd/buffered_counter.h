#pragma once

#include <absl/status/status.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "hitd/client_options.h"

namespace hitd::buffered {
class Shipper;
}  // namespace hitd::buffered

namespace hitd {
inline namespace api {

// A key's sum that Add had accepted, and that the counter has given up.
struct LostCount {
  std::string_view key;
  int64_t delta = 0;
  bool may_have_counted = false;  // If not, it is safe to add again.
  absl::Status cause;
};

struct BufferedCounterOptions {
  // Its retry_for does not apply: the counter tries again for as long as it lives.
  ClientOptions client;
  // How long counts gather before they are shipped, and so about what a crash of this process
  // loses.
  std::chrono::milliseconds interval{100};
  // Half is for the keys that gather, and half for those being shipped. At least 256 KiB.
  size_t max_bytes = size_t{64} << 20;
  // How long Add waits for room. Once one has waited in vain, none waits until there is room again.
  // Nothing means no limit.
  std::optional<std::chrono::milliseconds> max_wait = std::chrono::seconds(1);
  // How long the destructor tries to ship what is left.
  std::chrono::milliseconds close_timeout = std::chrono::seconds(5);
  // Runs on the counter's thread, and must not throw or call Flush. Without it, losses are summed
  // up on standard error, at most once a minute and at the end.
  std::function<void(const LostCount&)> on_loss;
};

struct BufferedCounterStats {
  uint64_t shipped_sums = 0;  // A sum is one key's adds, from one thread and interval.
  uint64_t lost_sums = 0;     // See LostCount.
  uint64_t refused_adds = 0;  // Those that returned false.
  size_t buffered_bytes = 0;
  absl::Status shipping;  // Why counts are not getting through, or OK.
};

// Sums increments in memory, and ships them from a thread of its own so that each counts once,
// however often the daemon restarts. Any thread may call any method but the destructor.
//
// In a forked child it starts again empty: the parent ships what was added before.
class BufferedCounter {
 public:
  // The daemon need not be running yet.
  explicit BufferedCounter(BufferedCounterOptions options = {});
  BufferedCounter(const BufferedCounter&) = delete;
  BufferedCounter& operator=(const BufferedCounter&) = delete;
  ~BufferedCounter();

  // Returns false, and counts nothing, if a new key finds no room within max_wait, if the key is
  // too long, or if its buffered sum would overflow.
  bool Add(std::string_view key, int64_t delta = 1);

  // Returns OK once all that was added before is on the daemon's disk, in any --sync mode.
  //
  //   kDeadlineExceeded  Not yet. The counts stay buffered, and the message says what is wrong.
  //   kDataLoss          The rest is on disk, but since the last Flush that said so, an Add has
  //                      returned false or a count was lost.
  absl::Status Flush(std::optional<std::chrono::milliseconds> timeout = std::chrono::seconds(30));

  BufferedCounterStats Stats();

 private:
  buffered::Shipper& shipper();

  std::atomic<buffered::Shipper*> shipper_;  // Owned, unless it is a parent process's.
};

}  // namespace api
}  // namespace hitd
