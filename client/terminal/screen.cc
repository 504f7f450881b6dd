#include "client/terminal/screen.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

namespace hitd {

Screen Screen::Of(int fd) {
  const char* no_color = std::getenv("NO_COLOR");
  Screen screen = {.columns = TerminalColumns(fd),
                   .has_unicode = LocaleCharset() == Charset::kUtf8,
                   .has_color = CanRedraw(fd) && (no_color == nullptr || *no_color == '\0')};
  winsize size{};
  if (ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_row > 0) screen.rows = size.ws_row;
  return screen;
}

std::string Screen::Paint(std::string_view text, Ink ink) const {
  if (!has_color || text.empty() || ink == Ink::kPlain) return std::string(text);
  constexpr std::array kCodes = {"", "\x1b[1m", "\x1b[2m", "\x1b[36m", "\x1b[31m", "\x1b[33m"};
  return std::string(kCodes[static_cast<size_t>(ink)]).append(text).append("\x1b[m");
}

bool CanRedraw(int fd) {
  const char* term = std::getenv("TERM");
  return isatty(fd) != 0 && (term == nullptr || std::string_view(term) != "dumb");
}

}  // namespace hitd
