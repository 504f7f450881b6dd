#pragma once

// The numbers and strings that every stored format is made of. Each Put writes at `out` and
// returns the end.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace hitd {

static_assert(std::endian::native == std::endian::little, "stored numbers are little-endian");

inline constexpr size_t kMaxVarintBytes = 10;

template <typename T>
char* PutFixed(char* out, const T& value) {
  std::memcpy(out, &value, sizeof(value));
  return out + sizeof(value);
}

template <typename T>
T GetFixed(const char* in) {
  T value;
  std::memcpy(&value, in, sizeof(value));
  return value;
}

inline char* PutVarint(char* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

inline uint64_t Zigzag(int64_t value) {
  return (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
}
inline char* PutSigned(char* out, int64_t value) { return PutVarint(out, Zigzag(value)); }

// The same bytes as PutSigned() for a number that fits it, and up to twice as many.
inline char* PutWideSigned(char* out, __int128_t value) {
  __uint128_t zigzag =
      (static_cast<__uint128_t>(value) << 1) ^ static_cast<__uint128_t>(value >> 127);
  for (; zigzag > UINT64_MAX; zigzag >>= 7) *out++ = static_cast<char>(zigzag | 0x80);
  return PutVarint(out, static_cast<uint64_t>(zigzag));
}

inline char* PutBytes(char* out, std::string_view bytes) {
  const size_t size = bytes.size();
  // Most names are this long, and two overlapping moves cost less than a call.
  if (size >= 16 && size <= 32) {
    std::memcpy(out, bytes.data(), 16);
    std::memcpy(out + size - 16, bytes.data() + size - 16, 16);
  } else if (size > 0) {
    std::memcpy(out, bytes.data(), size);
  }
  return out + size;
}

// memcmp() reads past the end of a short name, into a cache line that nobody has prefetched.
inline bool SameBytes(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  const auto differ = [&]<typename Word>(Word /*type*/, size_t at) -> uint64_t {
    return GetFixed<Word>(a.data() + at) ^ GetFixed<Word>(b.data() + at);
  };
  uint64_t difference = 0;
  if (size >= 8) {
    difference = differ(uint64_t{}, 0) | differ(uint64_t{}, size - 8);
    for (size_t at = 8; at < size - 8 && difference == 0; at += 8)
      difference = differ(uint64_t{}, at);
  } else if (size >= 4) {
    difference = differ(uint32_t{}, 0) | differ(uint32_t{}, size - 4);
  } else if (size > 0) {
    difference = differ(uint8_t{}, 0) | differ(uint8_t{}, size / 2) | differ(uint8_t{}, size - 1);
  }
  return difference == 0;
}

// a < b, without a call for names that differ early.
inline bool BytesBefore(std::string_view a, std::string_view b) {
  const size_t size = std::min(a.size(), b.size());
  if (size < 8) return a < b;
  for (size_t at = 0;; at = std::min(at + 8, size - 8)) {
    const auto left = GetFixed<uint64_t>(a.data() + at);
    const auto right = GetFixed<uint64_t>(b.data() + at);
    if (left != right) return __builtin_bswap64(left) < __builtin_bswap64(right);
    if (at == size - 8) return a.size() < b.size();
  }
}

inline char* PutString(char* out, std::string_view bytes) {
  return PutBytes(PutVarint(out, bytes.size()), bytes);
}

// Reads what the functions above wrote. Past the end it gives zeros and turns ok() false, so a
// caller checks once, after its last read.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : next_(bytes.data()), end_(next_ + bytes.size()) {}

  bool ok() const { return ok_; }
  bool done() const { return next_ == end_; }
  void Fail() {
    ok_ = false;
    next_ = end_;
  }

  template <typename T>
  T Fixed() {
    const std::string_view bytes = Bytes(sizeof(T));
    return bytes.empty() ? T{} : GetFixed<T>(bytes.data());
  }

  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && next_ != end_; shift += 7) {
      const auto byte = static_cast<uint8_t>(*next_++);
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    Fail();
    return 0;
  }

  int64_t Signed() {
    const uint64_t zigzag = Varint();
    return static_cast<int64_t>((zigzag >> 1) ^ (0 - (zigzag & 1)));
  }

  __int128_t WideSigned() {
    __uint128_t zigzag = 0;
    for (int shift = 0; shift < 128 && next_ != end_; shift += 7) {
      const auto byte = static_cast<uint8_t>(*next_++);
      zigzag |= __uint128_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return static_cast<__int128_t>((zigzag >> 1) ^ (0 - (zigzag & 1)));
    }
    Fail();
    return 0;
  }

  std::string_view String() { return Bytes(Varint()); }

  std::string_view Bytes(uint64_t size) {
    if (size > static_cast<size_t>(end_ - next_)) [[unlikely]] {
      Fail();
      return {};
    }
    next_ += size;
    return {next_ - size, size};
  }

 private:
  const char* next_;
  const char* end_;
  bool ok_ = true;
};

}  // namespace hitd
