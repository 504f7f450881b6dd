#include "client/cli/transfer/encoding.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>

namespace hitd {
namespace {

constexpr size_t kMaxGrowth = 4;

}  // namespace

// The well-formed sequences of RFC 3629: no overlong form, no surrogate, nothing past U+10FFFF.
size_t Utf8CharacterSize(std::string_view bytes) {
  const auto is = [bytes](size_t i, uint8_t low, uint8_t high) {
    const uint8_t byte = i < bytes.size() ? bytes[i] : 0xff;
    return byte >= low && byte <= high;
  };
  if (is(0, 0, 0x7f)) return 1;
  if (!is(1, 0x80, 0xbf)) return 0;
  if (is(0, 0xc2, 0xdf)) return 2;
  if (!is(2, 0x80, 0xbf)) return 0;
  if (is(0, 0xe0, 0xe0)) return is(1, 0xa0, 0xbf) ? 3 : 0;
  if (is(0, 0xed, 0xed)) return is(1, 0x80, 0x9f) ? 3 : 0;
  if (is(0, 0xe1, 0xef)) return 3;
  const bool in_range = is(0, 0xf1, 0xf3) || (is(0, 0xf0, 0xf0) && is(1, 0x90, 0xbf)) ||
                        (is(0, 0xf4, 0xf4) && is(1, 0x80, 0x8f));
  return in_range && is(3, 0x80, 0xbf) ? 4 : 0;
}

bool IsAscii(std::string_view bytes) {
  return std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; });
}

bool IsUtf8(std::string_view bytes) {
  while (const size_t size = Utf8CharacterSize(bytes)) bytes.remove_prefix(size);
  return bytes.empty();
}

absl::StatusOr<TextDecoder> TextDecoder::Open(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    return absl::InvalidArgumentError(
        fmt::format("there is no encoding called {}; `iconv -l` lists them", encoding));
  }
  return TextDecoder(converter);
}

bool TextDecoder::Decode(std::string_view& bytes, std::string& text) {
  size_t bytes_left = bytes.size();
  size_t room = bytes_left * kMaxGrowth;
  text.resize(text.size() + room);
  char* from = const_cast<char*>(bytes.data());
  char* to = text.data() + text.size() - room;
  const bool valid =
      iconv(converter_.get(), &from, &bytes_left, &to, &room) != SIZE_MAX || errno != EILSEQ;
  text.resize(text.size() - room);
  bytes.remove_prefix(bytes.size() - bytes_left);
  return valid;
}

}  // namespace hitd
