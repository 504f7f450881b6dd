#include "storage/table/pages.h"

#include <sys/mman.h>

#include <cstdint>
#include <new>

namespace hitd {

Pages::Pages(size_t size_bytes) : size_bytes_(size_bytes) {
  const size_t slack = size_bytes % kHugePageBytes == 0 ? kHugePageBytes : 0;
  void* mapped =
      mmap(nullptr, size_bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
  data_ = static_cast<char*>(mapped);
  if (slack == 0) return;

  const size_t lead = -reinterpret_cast<uintptr_t>(data_) % kHugePageBytes;
  if (lead > 0) munmap(data_, lead);
  data_ += lead;
  munmap(data_ + size_bytes, slack - lead);
  madvise(data_, size_bytes, MADV_HUGEPAGE);
}

Pages::~Pages() {
  if (data_ != nullptr) munmap(data_, size_bytes_);
}

}  // namespace hitd
