// The CSV that `hit export` writes. Its header tells an import that the keys have escapes.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hitd {

inline constexpr std::array kCsvColumns = {"key", "total", "expires_at"};

// Ends an export that failed, where the output cannot be taken back.
inline constexpr std::string_view kCsvFailureLine = "hit export failed: this file is incomplete";

void AppendCsvHeader(std::string& out);

// A key has \xNN for a control character, a byte that is not UTF-8, and a backslash before an x.
// The empty key is a bare \x, since an empty cell is more often a mistake.
void AppendCsvRow(std::string& out, std::string_view key, int64_t total, int64_t expires_at_ms);

// Points into `storage` if the cell has escapes.
std::string_view UnescapeCsvKey(std::string_view cell, std::string& storage);

// Unix milliseconds, or 0 for an empty cell.
std::optional<int64_t> ParseCsvExpiry(std::string_view cell);

}  // namespace hitd
