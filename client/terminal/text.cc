#include "client/terminal/text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/core.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <cwchar>
#include <span>
#include <vector>

namespace hitd {
namespace {

constexpr size_t kDefaultColumns = 80;

// The C library calls these printable, but they turn the direction of the text that follows.
constexpr std::wstring_view kDirectionMarks =
    L"\x061c\x200e\x200f\x202a\x202b\x202c\x202d\x202e\x2066\x2067\x2068\x2069";

// One character, or one escaped byte.
struct Glyph {
  std::string text;
  size_t columns;
};

std::vector<Glyph> Glyphs(std::string_view bytes) {
  // In an 8-bit charset, parts of UTF-8 characters are control codes.
  static const locale_t kLocale =
      newlocale(LC_CTYPE_MASK, LocaleCharset() == Charset::kOther ? "C" : "C.UTF-8", nullptr);
  const locale_t previous = uselocale(kLocale);
  std::vector<Glyph> glyphs;
  while (!bytes.empty()) {
    wchar_t character = 0;
    std::mbstate_t state{};
    const size_t length = std::mbrtowc(&character, bytes.data(), bytes.size(), &state);
    const bool decoded = length > 0 && length <= bytes.size();
    const int columns = decoded ? wcwidth(character) : -1;
    if (columns >= 0 && kDirectionMarks.find(character) == std::wstring_view::npos) {
      glyphs.push_back({std::string(bytes.substr(0, length)), static_cast<size_t>(columns)});
      bytes.remove_prefix(length);
    } else {
      const std::string escape = fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]));
      glyphs.push_back({escape, escape.size()});
      bytes.remove_prefix(1);
    }
  }
  uselocale(previous);
  return glyphs;
}

std::string Join(std::span<const Glyph> glyphs) {
  std::string text;
  for (const Glyph& glyph : glyphs) text += glyph.text;
  return text;
}

size_t Width(std::span<const Glyph> glyphs) {
  size_t columns = 0;
  for (const Glyph& glyph : glyphs) columns += glyph.columns;
  return columns;
}

bool IsPlainAscii(std::string_view bytes) {
  return std::ranges::all_of(bytes, absl::ascii_isprint);
}

}  // namespace

Charset LocaleCharset() {
  // By name, since a locale that ssh brings along need not be installed here.
  for (const char* variable : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const char* value = std::getenv(variable);
    if (value == nullptr || *value == '\0') continue;
    const std::string name = absl::AsciiStrToLower(value);
    if (absl::StrContains(name, "utf-8") || absl::StrContains(name, "utf8")) return Charset::kUtf8;
    return absl::StrContains(name, '.') ? Charset::kOther : Charset::kUnstated;
  }
  return Charset::kUnstated;
}

std::string Printable(std::string_view bytes) {
  return IsPlainAscii(bytes) ? std::string(bytes) : Join(Glyphs(bytes));
}

size_t DisplayWidth(std::string_view bytes) {
  return IsPlainAscii(bytes) ? bytes.size() : Width(Glyphs(bytes));
}

std::string_view Ellipsis(bool has_unicode) { return has_unicode ? "…" : "~"; }

std::string Shortened(std::string_view bytes, size_t columns, std::string_view ellipsis) {
  if (bytes.size() <= columns && IsPlainAscii(bytes)) return std::string(bytes);
  const std::vector<Glyph> glyphs = Glyphs(bytes);
  if (Width(glyphs) <= columns) return Join(glyphs);
  size_t room = columns - 1;
  const size_t tail_room = room / 2;
  auto head_end = glyphs.begin();
  for (; head_end->columns + tail_room <= room; ++head_end) room -= head_end->columns;
  auto tail = glyphs.end();
  for (; tail[-1].columns <= room; --tail) room -= tail[-1].columns;
  return Join({glyphs.begin(), head_end}).append(ellipsis) + Join({tail, glyphs.end()});
}

size_t TerminalColumns(int fd) {
  winsize size{};
  return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : kDefaultColumns;
}

}  // namespace hitd
