// Any bytes, made safe and measurable for a terminal.

#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hitd {

// What the locale's name says. A server's is often plain C, which says nothing, though the terminal
// is UTF-8.
enum class Charset { kUtf8, kUnstated, kOther };
Charset LocaleCharset();

// Spells as \xNN each byte that is not UTF-8, or that would move the cursor, start an escape
// sequence or reorder the line. Other text is kept, but under Charset::kOther only ASCII is.
std::string Printable(std::string_view bytes);

// The columns that Printable(bytes) takes.
size_t DisplayWidth(std::string_view bytes);

// One column wide.
std::string_view Ellipsis(bool has_unicode = LocaleCharset() == Charset::kUtf8);

// Printable(bytes), with an ellipsis for its middle if it is wider than `columns` (at least 1).
// Keys tend to differ at their ends.
std::string Shortened(std::string_view bytes, size_t columns,
                      std::string_view ellipsis = Ellipsis());

// The width of the terminal on `fd`, or 80 if it does not say.
size_t TerminalColumns(int fd);

}  // namespace hitd
