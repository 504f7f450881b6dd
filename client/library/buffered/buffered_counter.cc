#include "hitd/buffered_counter.h"

#include <pthread.h>

#include <memory>
#include <mutex>
#include <utility>

#include "client/library/buffered/shipper.h"
#include "client/location/socket_location.h"

namespace hitd {
inline namespace api {
namespace {

using buffered::Shipper;

// Rises in each forked child. Add cannot afford getpid.
std::atomic<uint64_t> fork_depth = 0;

Shipper* StartFirstShipper(BufferedCounterOptions options) {
  static std::once_flag registered;
  std::call_once(registered, [] { pthread_atfork(nullptr, nullptr, [] { ++fork_depth; }); });
  // Here, since another thread may change the environment while the shipper's reads it.
  std::vector<std::filesystem::path> sockets = SocketCandidates(options.client.socket);
  return new Shipper({std::move(options), std::move(sockets), fork_depth});
}

bool IsInherited(const Shipper& shipper) {
  return shipper.plan().fork_depth != fork_depth.load(std::memory_order_relaxed);
}

// The parent's is left as it is: its thread does not exist here, and its locks may be held.
[[gnu::noinline]] Shipper& ReplaceInherited(std::atomic<Shipper*>& current, Shipper* inherited) {
  Shipper::Plan plan = inherited->plan();
  plan.fork_depth = fork_depth;
  auto own = std::make_unique<Shipper>(std::move(plan));
  Shipper* found = inherited;
  return current.compare_exchange_strong(found, own.get()) ? *own.release() : *found;
}

}  // namespace

BufferedCounter::BufferedCounter(BufferedCounterOptions options)
    : shipper_(StartFirstShipper(std::move(options))) {}

BufferedCounter::~BufferedCounter() {
  if (Shipper* current = shipper_; !IsInherited(*current)) delete current;
}

inline Shipper& BufferedCounter::shipper() {
  Shipper* current = shipper_.load(std::memory_order_acquire);
  return IsInherited(*current) ? ReplaceInherited(shipper_, current) : *current;
}

bool BufferedCounter::Add(std::string_view key, int64_t delta) { return shipper().Add(key, delta); }

absl::Status BufferedCounter::Flush(std::optional<std::chrono::milliseconds> timeout) {
  return shipper().Flush(timeout);
}

BufferedCounterStats BufferedCounter::Stats() { return shipper().Stats(); }

}  // namespace api
}  // namespace hitd
