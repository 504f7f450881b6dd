// What a terminal can show.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "client/terminal/text.h"

namespace hitd {

enum class Ink { kPlain, kBold, kFaint, kRising, kFalling, kWarning };

struct Screen {
  // The terminal on `fd` as it is now. Honours NO_COLOR, TERM=dumb and the locale.
  static Screen Of(int fd);

  // Takes text that is already printable.
  std::string Paint(std::string_view text, Ink ink) const;

  std::string_view ellipsis() const { return Ellipsis(has_unicode); }

  size_t columns = 80;
  size_t rows = 24;
  bool has_unicode = false;
  bool has_color = false;
};

// Whether `fd` is a terminal that understands escape sequences.
bool CanRedraw(int fd);

}  // namespace hitd
