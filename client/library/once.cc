#include "client/library/once.h"

#include <absl/strings/str_format.h>
#include <unistd.h>

#include <random>

namespace hitd::wire {

const OnceId& OnceWriter::Next() {
  if (owner_ != getpid()) {
    owner_ = getpid();
    std::random_device random;
    last_ = {absl::StrFormat("cpp:%08x%08x%08x%08x", random(), random(), random(), random())};
  }
  ++last_.sequence;
  return last_;
}

// The tenth that is held back covers the daemon's rounding, and small steps of the clock.
OnceMemory::OnceMemory(std::chrono::nanoseconds once_ttl)
    : span_(once_ttl - once_ttl / 10 - std::chrono::milliseconds(1)) {}

bool OnceMemory::MayHaveLapsed() const {
  return std::chrono::system_clock::now() - wall_start_ >= span_ ||
         std::chrono::steady_clock::now() - steady_start_ >= span_;
}

}  // namespace hitd::wire
