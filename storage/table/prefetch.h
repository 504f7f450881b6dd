#pragma once

namespace hitd {

inline void PrefetchLine(const void* address) {
  __builtin_prefetch(address);
  // GCC takes a function that only prefetches to have no effect, and drops the calls to it.
  asm volatile("");
}

}  // namespace hitd
