#include "client/cli/transfer/tables/tab_dialect.h"

#include <fmt/core.h>

#include <algorithm>

#include "client/cli/transfer/tables/record_reader.h"
#include "client/cli/transfer/tables/sample.h"

namespace hitd {
namespace {

bool HasOnlyMysqlEscapes(std::string_view cell) {
  if (cell == "\\N") return true;
  for (size_t at = 0; (at = cell.find('\\', at)) != std::string_view::npos; at += 2) {
    if (at + 1 == cell.size() || cell.find_first_of("\\tn0", at + 1) != at + 1) return false;
  }
  return true;
}

bool IsInQuotes(std::string_view cell) {
  return cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"');
}

std::string_view InsideQuotes(std::string_view cell) { return cell.substr(1, cell.size() - 2); }

// A key from mysql may well be "404". A count never has quotes or padding.
bool HasDressedCount(std::span<const std::string_view> cells) {
  const auto is_dressed = [](std::string_view cell) {
    const std::string_view bare = IsInQuotes(cell) ? InsideQuotes(cell) : WithoutPadding(cell);
    return bare != cell && ParsePlainInteger(bare).has_value();
  };
  const auto is_bare = [](std::string_view cell) {
    return WithoutPadding(cell) == cell && LooksLikeCount(cell);
  };
  return std::ranges::any_of(cells, is_dressed) && std::ranges::none_of(cells, is_bare);
}

bool MysqlNeverWrites(std::span<const std::string_view> cells, uint64_t line) {
  const bool is_quoted_header = line == 1 && std::ranges::count_if(cells, IsInQuotes) >= 2;
  return is_quoted_header || HasDressedCount(cells) ||
         !std::ranges::all_of(cells, HasOnlyMysqlEscapes);
}

// The lines on which each sign first shows, or 0.
struct Signs {
  void See(std::string_view cell, uint64_t line) {
    const auto note = [line](uint64_t& first) { first = first == 0 ? line : first; };
    if (cell.find('\\') != std::string_view::npos) note(escape);
    if (cell == "NULL") note(null);
    if (WithoutPadding(cell) != cell) note(padding);
    const size_t quotes = std::ranges::count(cell, '"');
    if (quotes == 0) return;
    if (IsInQuotes(cell) && quotes % 2 == 0) {
      if (InsideQuotes(cell).find("\"\"") != std::string_view::npos) {
        note(doubled_quote);
      } else {
        note(quotes == 2 ? quoted : bare_quote);
      }
    } else {
      // An odd one may open or close a cell that holds a tab or a newline.
      note(quotes % 2 == 1 && (cell.starts_with('"') || cell.ends_with('"')) ? quoted : bare_quote);
    }
  }

  uint64_t doubled_quote = 0;  // What a key seldom holds.
  uint64_t bare_quote = 0;     // What a spreadsheet never writes.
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

absl::StatusOr<Dialect> Weigh(const Signs& signs, bool is_from_windows, Remarks& remarks) {
  const bool shows_mysql = signs.bare_quote != 0 || signs.null != 0;
  if (signs.doubled_quote != 0) {
    if (shows_mysql || signs.escape != 0) return Doubt(signs.doubled_quote, "quotes mean");
    return Dialect::kSpreadsheet;
  }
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

}  // namespace

absl::StatusOr<Dialect> FindTabDialect(LineReader& lines, Remarks& remarks) {
  Signs signs;
  const bool has_crlf = HasCrlf(lines);
  std::vector<std::string_view> cells;
  lines.Rewind();
  while (std::optional<std::string_view> line = lines.Next()) {
    if (has_crlf && line->ends_with('\r')) line->remove_suffix(1);
    const auto may_be_sign = [](char c) {
      return c == '\\' || c == '"' || c == ' ' || c == '\r' || c == 'N';
    };
    if (std::ranges::none_of(*line, may_be_sign)) continue;
    SplitLine(*line, '\t', cells);
    if (MysqlNeverWrites(cells, lines.line_number())) return Dialect::kSpreadsheet;
    for (const std::string_view cell : cells) signs.See(cell, lines.line_number());
  }
  if (!lines.status().ok()) return lines.status();
  return Weigh(signs, has_crlf || lines.has_byte_order_mark(), remarks);
}

}  // namespace hitd
