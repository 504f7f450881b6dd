#include "client/cli/transfer/tables/tab_dialect.h"

#include <fmt/core.h>

#include <algorithm>

#include "client/cli/transfer/tables/record_reader.h"

namespace hitd {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool HasOnlyMysqlEscapes(std::string_view cell) {
  if (cell == "\\N") return true;
  for (size_t at = 0; (at = cell.find('\\', at)) != kNowhere; at += 2) {
    if (at + 1 == cell.size() || cell.find_first_of("\\tn0", at + 1) != at + 1) return false;
  }
  return true;
}

// The lines on which each sign first shows, or 0.
struct Signs {
  void See(std::string_view cell, uint64_t line) {
    const auto note = [line](uint64_t& first) { first = first == 0 ? line : first; };
    if (cell.find('\\') != kNowhere) note(HasOnlyMysqlEscapes(cell) ? escape : spreadsheet);
    if (cell == "NULL") note(null);
    if (const std::string_view bare = WithoutPadding(cell); bare != cell) {
      note(ParsePlainInteger(bare) ? spreadsheet : padding);
    }
    const size_t quotes = std::ranges::count(cell, '"');
    if (quotes == 0) return;
    if (cell.starts_with('"') && cell.ends_with('"') && quotes % 2 == 0) {
      const std::string_view inside = cell.substr(1, cell.size() - 2);
      if (ParsePlainInteger(inside) || inside.find("\"\"") != kNowhere || line == 1) {
        note(spreadsheet);
      } else {
        note(quotes == 2 ? quoted : bare_quote);
      }
    } else {
      // An odd one may open or close a cell that holds a tab or a newline.
      note(quotes % 2 == 1 && (cell.starts_with('"') || cell.ends_with('"')) ? quoted : bare_quote);
    }
  }

  uint64_t spreadsheet = 0;  // What mysql never writes.
  uint64_t bare_quote = 0;   // What a spreadsheet never writes.
  uint64_t escape = 0;
  uint64_t quoted = 0;
  uint64_t padding = 0;
  uint64_t null = 0;
};

absl::Status Doubt(uint64_t line, std::string_view what) {
  return LineError(line, fmt::format("{} one thing from a spreadsheet and another from mysql -B; "
                                     "say --dialect spreadsheet or --dialect mysql",
                                     what));
}

}  // namespace

absl::StatusOr<Dialect> FindTabDialect(LineReader& lines, Remarks& remarks) {
  Signs signs;
  bool is_from_windows = lines.has_byte_order_mark();
  std::vector<std::string_view> cells;
  lines.Rewind();
  while (const std::optional<std::string_view> line = lines.Next()) {
    is_from_windows |= line->ends_with('\r');
    const auto may_be_sign = [](char c) { return c == '\\' || c == '"' || c == ' ' || c == 'N'; };
    if (std::ranges::none_of(*line, may_be_sign)) continue;
    SplitLine(*line, '\t', cells);
    for (const std::string_view cell : cells) signs.See(cell, lines.line_number());
    if (signs.spreadsheet != 0) return Dialect::kSpreadsheet;
  }
  if (!lines.status().ok()) return lines.status();
  const bool shows_mysql = signs.bare_quote != 0 || signs.null != 0;
  if (is_from_windows && !shows_mysql) {
    if (signs.escape != 0) return Doubt(signs.escape, "a backslash means");
    return Dialect::kSpreadsheet;
  }
  if (signs.quoted != 0 && signs.escape == 0 && !shows_mysql) {
    return Doubt(signs.quoted, "quotes mean");
  }
  if (const uint64_t line = signs.escape != 0 ? signs.escape : signs.padding; line != 0) {
    remarks.push_back(fmt::format(
        R"(read as mysql -B writes (see line {}): \t, \n, \0 and \\ are escapes, and spaces )"
        "belong to the key; --dialect spreadsheet says otherwise",
        line));
  }
  return Dialect::kMysql;
}

}  // namespace hitd
