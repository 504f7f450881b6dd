#pragma once

#include <cstddef>
#include <string_view>

namespace hitd {
inline namespace api {

// Tells when a request of many keys has reached the size that every hitd accepts, however it is
// configured. An unused budget has room for any key of up to kMaxKeyBytes.
class RequestBudget {
 public:
  static constexpr size_t kMaxKeyBytes = size_t{16} << 10;
  static constexpr size_t kMaxArguments = size_t{16} << 10;
  static constexpr size_t kMaxBytes = size_t{1} << 20;

  // Each takes the room and returns true, or returns false and takes none.
  bool TakeKey(std::string_view key) { return Take(1, key.size()); }
  bool TakeKeyAndDelta(std::string_view key) { return Take(2, key.size() + kLongestDelta.size()); }

 private:
  static constexpr std::string_view kLongestDelta = "-9223372036854775808";
  static constexpr std::string_view kLongestFraming = "$16384\r\n\r\n";
  static constexpr size_t kHeadBytes = 256;  // The command, inside HIT.ONCE with a short id.
  static constexpr size_t kHeadArguments = 4;

  bool Take(size_t arguments, size_t payload_bytes) {
    const size_t bytes = payload_bytes + arguments * kLongestFraming.size();
    if (arguments > arguments_left_ || bytes > bytes_left_) return false;
    arguments_left_ -= arguments;
    bytes_left_ -= bytes;
    return true;
  }

  size_t arguments_left_ = kMaxArguments - kHeadArguments;
  size_t bytes_left_ = kMaxBytes - kHeadBytes;
};

}  // namespace api
}  // namespace hitd
