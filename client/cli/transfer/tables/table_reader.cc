#include "client/cli/transfer/tables/table_reader.h"

#include <absl/numeric/int128.h>
#include <absl/strings/match.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "client/cli/transfer/csv_format.h"
#include "client/cli/transfer/tables/cell_text.h"
#include "client/cli/transfer/tables/count_parser.h"
#include "client/cli/transfer/tables/layout.h"
#include "client/cli/transfer/tables/record_reader.h"
#include "client/terminal/csv.h"
#include "client/terminal/quantities.h"

namespace hitd {
namespace {

using Cells = std::span<const std::string_view>;

constexpr auto kTotalNames = std::to_array<absl::string_view>(
    {"total", "totals", "grand total", "sum", "summe", "gesamt", "Итого", "Всего", "合计", "总计"});

bool NamesTotal(std::string_view key) {
  if (key.ends_with(':')) key.remove_suffix(1);
  return std::ranges::any_of(kTotalNames, [key](absl::string_view name) {
    return name.size() == key.size() && absl::EqualsIgnoreCase(name, {key.data(), key.size()});
  });
}

std::string_view CellAt(Cells cells, size_t column) {
  return column < cells.size() ? cells[column] : "";
}

// For a fault in the first row.
absl::Status WithHint(const absl::Status& fault, uint64_t line) {
  return absl::Status(fault.code(),
                      fmt::format("{}\nIf the rows begin below it, say --skip-lines {}.",
                                  std::string(fault.message()), line));
}

class TableReader {
 public:
  TableReader(LineReader& lines, const Layout& layout, const TableOptions& options, RowSink sink,
              Remarks& remarks)
      : lines_(lines),
        layout_(layout),
        options_(options),
        sink_(sink),
        remarks_(remarks),
        text_(remarks),
        counts_(layout.delimiter, options.thousands_separator) {}

  absl::Status Run() {
    RecordReader records(lines_, layout_.delimiter, layout_.dialect, layout_.lines_above_rows);
    while (records.Next()) {
      // Files that were joined have a header each.
      if (std::ranges::equal(records.cells(), layout_.header)) continue;
      const absl::Status read = Read(records.cells(), records.line());
      if (!read.ok()) return rows_ == 0 ? WithHint(read, records.line()) : read;
    }
    if (!records.status().ok()) return records.status();
    if (absl::Status settled = counts_.Finish(); !settled.ok()) return settled;
    if (nulls_ > 0) {
      remarks_.push_back(fmt::format("left out {} with NULL, the first on line {}",
                                     FormatCount(nulls_, "row"), first_null_line_));
    }
    if (rows_ == 0 && nulls_ == 0 && !layout_.is_export()) {
      return absl::InvalidArgumentError("the input has a header and no rows");
    }
    return FinishTotalRow();
  }

 private:
  absl::Status Read(Cells cells, uint64_t line) {
    if (absl::Status shaped = CheckShape(cells, line); !shaped.ok()) return shaped;
    Row row = {.key = CellAt(cells, layout_.key_column), .line = line};
    std::string_view count = CellAt(cells, layout_.count_column);
    const bool has_null_key = row.key == "NULL" && layout_.dialect == Dialect::kMysql;
    if (has_null_key && !options_.dialect) {
      return LineError(line,
                       "the key NULL may be SQL's lack of one; leave such rows out with --dialect "
                       "mysql, or keep the word with --dialect spreadsheet");
    }
    if (has_null_key || count == "NULL") {
      if (nulls_++ == 0) first_null_line_ = line;
      return absl::OkStatus();
    }
    if (count.empty()) return LineError(line, Quoted(row.key) + " has no count");
    if (!lines_.is_encoding_known()) {
      absl::Status decoded = text_.Decode(row.key, line, decoded_key_);
      if (decoded.ok()) decoded = text_.Decode(count, line, decoded_count_);
      if (!decoded.ok()) return decoded;
    }
    const absl::StatusOr<int64_t> total = counts_.Parse(count, line);
    if (!total.ok()) return total.status();
    row.total = *total;
    if (row.key.empty()) return LineError(line, "the key is empty");
    if (layout_.dialect == Dialect::kSpreadsheet) row.key = Unguarded(row.key, line);
    if (!layout_.expiry_column) return PassOn(row);

    row.key = UnescapeCsvKey(row.key, unescaped_key_);
    const std::string_view expiry = CellAt(cells, *layout_.expiry_column);
    const std::optional<int64_t> expires_at_ms = ParseCsvExpiry(expiry);
    if (!expires_at_ms) {
      return LineError(line, fmt::format("the expiry {} is not a time such as 2027-01-02T15:04:05Z",
                                         Quoted(expiry)));
    }
    row.expires_at_ms = *expires_at_ms;
    return PassOn(row);
  }

  // Outside an export, the apostrophe may be the key's own.
  std::string_view Unguarded(std::string_view cell, uint64_t line) {
    const std::string_view key = WithoutCsvGuard(cell);
    if (key.size() != cell.size() && !layout_.is_export() && !std::exchange(told_of_guard_, true)) {
      remarks_.push_back(fmt::format(
          "dropped the apostrophe that guards a key such as {} on line {}; write two to keep one",
          Quoted(cell), line));
    }
    return key;
  }

  absl::Status CheckShape(Cells cells, uint64_t line) const {
    if (layout_.is_export() && cells.size() < layout_.columns && !lines_.line_was_ended()) {
      return LineError(line, "the export is cut off here; export it again");
    }
    if (layout_.is_export() && cells.size() == 1 && cells[0] == kCsvFailureLine) {
      return LineError(line, "the export failed here; export it again");
    }
    for (size_t column = layout_.columns; column < cells.size(); ++column) {
      if (WithoutPadding(cells[column]).empty()) continue;
      return LineError(line, fmt::format("it has {} columns, and the table {}; a key or a count "
                                         "that holds the delimiter needs quotes",
                                         column + 1, layout_.columns));
    }
    return absl::OkStatus();
  }

  // Holds back a row that may be the sheet's sum, until it shows whether that is the last.
  absl::Status PassOn(const Row& row) {
    if (total_row_) {
      if (absl::Status taken = sink_(*total_row_); !taken.ok()) return taken;
      total_row_.reset();
    }
    const bool is_sum = (rows_ >= 2 && row.total == sum_) || options_.skips_total_row == true;
    ++rows_;
    sum_ += row.total;
    // An export is in key order, so a row in its place there is a counter.
    const bool is_exported = layout_.is_export() && row.key > previous_key_;
    if (layout_.is_export()) previous_key_ = row.key;
    if (!is_sum || is_exported || !NamesTotal(row.key)) return sink_(row);
    total_key_ = row.key;
    total_row_ = row;
    total_row_->key = total_key_;
    return absl::OkStatus();
  }

  absl::Status FinishTotalRow() {
    if (!total_row_ || options_.skips_total_row == true) return absl::OkStatus();
    if (options_.skips_total_row == false) return sink_(*total_row_);
    return LineError(total_row_->line,
                     fmt::format("{} is the sum of the rows above, and may be no counter; say "
                                 "--total-row skip or --total-row keep",
                                 Quoted(total_key_)));
  }

  LineReader& lines_;
  const Layout& layout_;
  const TableOptions& options_;
  const RowSink sink_;
  Remarks& remarks_;
  CellText text_;
  CountParser counts_;
  std::string decoded_key_;
  std::string decoded_count_;
  std::string unescaped_key_;
  bool told_of_guard_ = false;
  int64_t nulls_ = 0;
  uint64_t first_null_line_ = 0;
  uint64_t rows_ = 0;
  absl::int128 sum_ = 0;
  std::string previous_key_;
  std::string total_key_;
  std::optional<Row> total_row_;
};

}  // namespace

absl::Status ReadTable(LineReader& lines, const TableOptions& options, RowSink sink,
                       Remarks& remarks) {
  const absl::StatusOr<Layout> layout = FindLayout(lines, options, remarks);
  if (!layout.ok()) return layout.status();
  return TableReader(lines, *layout, options, sink, remarks).Run();
}

}  // namespace hitd
