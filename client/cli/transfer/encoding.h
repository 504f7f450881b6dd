#pragma once

#include <absl/status/statusor.h>
#include <iconv.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

namespace hitd {

// The size of the character that `bytes` starts with, or 0 if that is not UTF-8.
size_t Utf8CharacterSize(std::string_view bytes);

bool IsAscii(std::string_view bytes);
bool IsUtf8(std::string_view bytes);

// Turns text of some encoding into UTF-8.
class TextDecoder {
 public:
  static absl::StatusOr<TextDecoder> Open(const std::string& encoding);

  // Appends to `text`, and leaves in `bytes` a last character that is not yet whole. Returns false,
  // and leaves more, at bytes that the encoding does not have.
  bool Decode(std::string_view& bytes, std::string& text);

 private:
  struct Close {
    void operator()(iconv_t converter) const { iconv_close(converter); }
  };

  explicit TextDecoder(iconv_t converter) : converter_(converter) {}

  std::unique_ptr<std::remove_pointer_t<iconv_t>, Close> converter_;
};

}  // namespace hitd
