#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string_view>
#include <utility>

namespace hitd {

// Growable bytes that are written in place. Unlike a string it never fills new room, and a large
// one grows without a copy.
class ByteBuffer {
 public:
  ByteBuffer() = default;
  ByteBuffer(ByteBuffer&& other) noexcept { Swap(other); }
  ByteBuffer& operator=(ByteBuffer&& other) noexcept {
    ByteBuffer(std::move(other)).Swap(*this);
    return *this;
  }
  ~ByteBuffer() { std::free(data_); }

  char* data() { return data_; }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  std::string_view view() const { return {data_, size_}; }

  // Returns the end, with room for `bytes` more. EndAt() then keeps what was written.
  char* Room(size_t bytes) {
    if (capacity_ - size_ < bytes) [[unlikely]] {
      Grow(size_ + bytes);
    }
    return data_ + size_;
  }
  void EndAt(const char* end) { size_ = static_cast<size_t>(end - data_); }

  void Append(std::string_view bytes) { EndAt(std::ranges::copy(bytes, Room(bytes.size())).out); }
  void Truncate(size_t size) { size_ = size; }

  void RemovePrefix(size_t bytes) {
    size_ -= bytes;
    if (bytes > 0 && size_ > 0) std::memmove(data_, data_ + bytes, size_);
  }

  // Empties the buffer, and frees it if it has outgrown `keep_bytes`.
  void Clear(size_t keep_bytes) {
    size_ = 0;
    if (capacity_ > keep_bytes) *this = ByteBuffer();
  }

  void Swap(ByteBuffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  [[gnu::noinline]] void Grow(size_t needed) {
    constexpr size_t kMinBytes = 128;
    const size_t capacity = std::max({needed, capacity_ + capacity_ / 4, kMinBytes});
    void* grown = std::realloc(data_, capacity);
    if (grown == nullptr) throw std::bad_alloc();
    data_ = static_cast<char*>(grown);
    capacity_ = capacity;
  }

  char* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace hitd
