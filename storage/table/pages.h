#pragma once

#include <cstddef>
#include <utility>

namespace hitd {

inline constexpr size_t kHugePageBytes = size_t{2} << 20;

// Zeroed memory straight from the kernel, to which it returns at once when freed. Large ones use
// huge pages: a lookup in a big table otherwise spends much of its time on address translation.
class Pages {
 public:
  Pages() = default;
  explicit Pages(size_t size_bytes);
  Pages(Pages&& other) noexcept { *this = std::move(other); }
  Pages& operator=(Pages&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_bytes_, other.size_bytes_);
    return *this;
  }
  ~Pages();

  char* data() const { return data_; }
  size_t size_bytes() const { return size_bytes_; }

 private:
  char* data_ = nullptr;
  size_t size_bytes_ = 0;
};

}  // namespace hitd
