#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstring>
#include <string>
#include <string_view>

namespace hitd::fleet {

// Rows in ClickHouse's RowBinary format. Each value must have its column's width.
class RowBinary {
 public:
  template <typename... Values>
  void Add(const Values&... values) {
    const size_t most = size_ + (MostBytes(values) + ...);
    if (most > buffer_.size()) buffer_.resize(most + kGrowthBytes);
    char* end = buffer_.data() + size_;
    ((end = Put(end, values)), ...);
    size_ = end - buffer_.data();
  }

  std::string_view bytes() const { return {buffer_.data(), size_}; }
  void Clear() { size_ = 0; }

  // Spares the copying as it grows. Memory is touched only as rows fill it.
  void Reserve(size_t bytes) { buffer_.reserve(bytes + 2 * kGrowthBytes); }

 private:
  static_assert(std::endian::native == std::endian::little);
  static constexpr size_t kGrowthBytes = size_t{64} << 10;
  static constexpr size_t kMostLengthBytes = 10;

  static size_t MostBytes(std::integral auto number) { return sizeof number; }
  static size_t MostBytes(std::string_view text) { return kMostLengthBytes + text.size(); }

  static char* Put(char* at, std::integral auto number) {
    std::memcpy(at, &number, sizeof number);
    return at + sizeof number;
  }

  static char* Put(char* at, std::string_view text) {
    size_t length = text.size();
    for (; length >= 0x80; length >>= 7) *at++ = static_cast<char>(length | 0x80);
    *at++ = static_cast<char>(length);
    return std::ranges::copy(text, at).out;
  }

  std::string buffer_;
  size_t size_ = 0;
};

}  // namespace hitd::fleet
