// The client's side of HIT.ONCE.

#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <string>

#include "client/library/request.h"

namespace hitd::wire {

struct OnceId {
  std::string writer;
  int64_t sequence = 0;

  Request Wrap(const Request& write) const {
    return Request("HIT.ONCE", Request::Writer{writer}, sequence, write);
  }
};

inline Request WrapIfAny(const OnceId* id, Request write) {
  if (id == nullptr) return write;
  return id->Wrap(write);
}

// Gives ids that no other writer has, not even the parent of a forked process.
class OnceWriter {
 public:
  const OnceId& Next();

 private:
  OnceId last_;
  pid_t owner_ = 0;
};

// The time for which the daemon is sure to remember a write that is sent now.
class OnceMemory {
 public:
  explicit OnceMemory(std::chrono::nanoseconds once_ttl);

  bool MayHaveLapsed() const;

 private:
  std::chrono::nanoseconds span_;
  // The daemon goes by the wall clock. The other catches one that was set back in between.
  std::chrono::system_clock::time_point wall_start_ = std::chrono::system_clock::now();
  std::chrono::steady_clock::time_point steady_start_ = std::chrono::steady_clock::now();
};

}  // namespace hitd::wire
