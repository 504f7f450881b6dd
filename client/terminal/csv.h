// CSV fields (RFC 4180) that a spreadsheet leaves as they are. What it would run as a formula, or
// turn into a number or a date, gets a guard: an apostrophe in front.

#pragma once

#include <absl/numeric/int128.h>

#include <string>
#include <string_view>

namespace hitd {

// Appends any bytes as one field, guarded and quoted where needed, with no separator.
void AppendCsvText(std::string& line, std::string_view text);

// Appends a count in full. One of over 15 digits is guarded, since a spreadsheet would round it.
void AppendCsvCount(std::string& line, absl::int128 count);

// The inverse of both, for a field that a CSV parser has unquoted. An apostrophe that cannot be a
// guard is kept, so 'tis in another program's file stays whole.
std::string_view WithoutCsvGuard(std::string_view field);

}  // namespace hitd
