// The JSON Lines that `hit export` writes: an opening line, one for each key, and a closing line
// without which the file counts as cut off. docs/import-export.md has the fields.

#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "client/cli/transfer/line_reader.h"
#include "client/cli/transfer/row.h"
#include "hitd/rows.h"

namespace hitd {

inline constexpr char kJsonFormatName[] = "hitd-export";
inline constexpr int64_t kJsonFormatVersion = 1;

void AppendJsonOpening(std::string& out, const std::string& zone, int database,
                       const std::string& prefix);
void AppendJsonRow(std::string& out, const KeyRow& row);
void AppendJsonClosing(std::string& out, int64_t rows);

// Goes by the first line.
bool IsJsonLines(LineReader& lines);

// Sets `zone` before the first row. Several exports may follow one another.
absl::Status ReadJsonLines(LineReader& lines, std::string& zone, RowSink sink);

// Whether JSON has this byte as it is within a string, and a terminal shows it.
inline bool IsPlainInJson(unsigned char byte) {
  return byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\';
}

}  // namespace hitd
