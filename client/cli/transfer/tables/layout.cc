#include "client/cli/transfer/tables/layout.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "client/cli/transfer/tables/columns.h"
#include "client/cli/transfer/tables/header_signs.h"
#include "client/cli/transfer/tables/sample.h"
#include "client/cli/transfer/tables/tab_dialect.h"

namespace hitd {
namespace {

using Sample = std::vector<SampleRow>;

// Rarest in keys and counts first, since the first wins a tie.
constexpr std::string_view kDelimiters = "\t;,|";
constexpr auto kMissingCounts = std::to_array<std::string_view>(
    {"n/a", "na", "nan", "inf", "infinity", "none", "nil", "null", "unknown", "error", "–", "—"});

// Excel's way to name the delimiter is a first line such as sep=;
std::optional<char> ReadSepLine(LineReader& lines) {
  lines.Rewind();
  std::string_view line = lines.Next().value_or("");
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || !(line.starts_with("sep=") || line.starts_with("SEP=")) ||
      line.find_first_not_of("\"\r\t;,", 5) != std::string_view::npos) {
    return std::nullopt;
  }
  return line[4];
}

Sample SampleOf(LineReader& lines, const Layout& layout) {
  RecordReader records(lines, layout.delimiter, layout.dialect, layout.lines_above_rows);
  return TakeSample(records);
}

char FindDelimiter(LineReader& lines, Layout layout, const TableOptions& options) {
  char best = ',';
  ptrdiff_t best_score = 0;
  for (const char delimiter : kDelimiters) {
    layout.delimiter = delimiter;
    for (const Dialect dialect : {Dialect::kSpreadsheet, Dialect::kMysql}) {
      if (dialect == Dialect::kMysql && delimiter != '\t') continue;
      layout.dialect = dialect;
      ptrdiff_t score = 0;
      for (const SampleRow& row : SampleOf(lines, layout)) {
        score += row.filled_cells() >= 2 ? 1 : 0;
        score += row.looks_like_data() || NamesColumns(row, options) ? 2 : 0;
      }
      if (score > best_score) std::tie(best, best_score) = std::pair(delimiter, score);
    }
  }
  return best;
}

absl::StatusOr<Dialect> FindDialect(LineReader& lines, const Layout& layout, Remarks& remarks) {
  if (layout.delimiter != '\t' || std::ranges::any_of(SampleOf(lines, layout), IsExportHeader)) {
    return Dialect::kSpreadsheet;
  }
  return FindTabDialect(lines, remarks);
}

const SampleRow* FindNamedHeader(const Sample& sample, const TableOptions& options) {
  const SampleRow* first = nullptr;
  for (auto row = sample.begin(); row != sample.end(); ++row) {
    if (first != nullptr && row->looks_like_data()) break;
    if (!NamesColumns(*row, options)) continue;
    const auto data = std::ranges::find_if(row + 1, sample.end(), &SampleRow::looks_like_data);
    if (data != sample.end() && NamesCountsOf(*row, *data)) return &*row;
    if (first == nullptr) first = &*row;
  }
  return first;
}

// Whether a cell above counts is their name, rather than a count gone wrong.
bool CanNameCounts(std::string_view cell) {
  constexpr std::string_view kFullWidthStart = "\xef\xbc";
  const std::string word = absl::AsciiStrToLower(std::string(cell));
  if (word.starts_with(kFullWidthStart)) return false;
  const bool starts_with_letter = absl::ascii_isalpha(word[0]) || !IsAscii(word.substr(0, 1));
  const size_t digit = word.find_first_of("0123456789");
  const bool has_number = digit != std::string::npos && digit > 0 && word[digit - 1] == ' ';
  return starts_with_letter && !has_number && std::ranges::count(kMissingCounts, word) == 0;
}

// A header of unknown names is the first row of words in the block just above the data.
const SampleRow* FindUnknownHeader(const Sample& sample) {
  const auto data = std::ranges::find_if(sample, &SampleRow::looks_like_data);
  if (data == sample.begin() || data == sample.end()) return nullptr;
  auto header = data - 1;
  while (header != sample.begin() && header[-1].line + 1 == header->line &&
         header[-1].filled_cells() >= 2) {
    --header;
  }
  for (size_t column = 0; column < header->width(); ++column) {
    const bool heads_counts = LooksLikeCount(data->cell(column));
    if (heads_counts && !header->cell(column).empty() && !CanNameCounts(header->cell(column)))
      return nullptr;
  }
  return header->filled_cells() >= 2 ? &*header : nullptr;
}

// What stands above the header is passed over, so it must not be data.
absl::Status CheckTitle(std::span<const SampleRow> title, const Layout& layout) {
  for (const SampleRow& row : title) {
    if (!LooksLikeCount(row.cell(layout.count_column))) continue;
    return LineError(row.line,
                     fmt::format("it has a count, but stands above the header on line {}; "
                                 "if it is a title, say --skip-lines {}",
                                 layout.lines_above_rows, layout.lines_above_rows - 1));
  }
  return absl::OkStatus();
}

absl::Status FindRowsWithoutHeader(const Sample& sample, const TableOptions& options,
                                   Layout& layout) {
  const SampleRow& first = sample.front();
  if (first.width() < 2) {
    return LineError(first.line,
                     fmt::format("{} is not a key and a count, with a comma, a semicolon or a tab "
                                 "between; if it is a title, say --skip-lines {}",
                                 Quoted(first.cell(0)), first.line));
  }
  absl::Status status = ChooseColumns(nullptr, sample, options, layout);
  if (!status.ok() || options.has_no_header || !first.looks_like_data()) return status;
  return CheckIsNoHeader(first, std::span(sample).subspan(1), layout);
}

absl::Status FindRows(const Sample& sample, const TableOptions& options, Layout& layout,
                      Remarks& remarks) {
  if (options.has_no_header) return FindRowsWithoutHeader(sample, options, layout);
  const SampleRow* named = FindNamedHeader(sample, options);
  const SampleRow* header = named != nullptr ? named : FindUnknownHeader(sample);
  if (header == nullptr) return FindRowsWithoutHeader(sample, options, layout);
  const size_t place = header - sample.data();
  const std::span<const SampleRow> rows = std::span(sample).subspan(place + 1);
  absl::Status status = ChooseColumns(header, rows, options, layout);
  if (!status.ok()) return status;
  layout.header = header->cells;
  layout.lines_above_rows = header->line;
  for (const std::string& name : header->cells) {
    if (layout.dialect == Dialect::kSpreadsheet) {
      layout.lines_above_rows += std::ranges::count(name, '\n');
    }
  }
  if (named == nullptr) status = CheckIsHeader(*header, rows, layout);
  if (!status.ok()) return status;
  if (named == nullptr || place > 0 || header->filled_cells() > (layout.is_export() ? 3 : 2)) {
    remarks.push_back(fmt::format("took line {} as the header, with keys in {} and counts in {}",
                                  header->line, Quoted(header->cell(layout.key_column)),
                                  Quoted(header->cell(layout.count_column))));
  }
  return CheckTitle(std::span(sample).first(place), layout);
}

}  // namespace

absl::StatusOr<Layout> FindLayout(LineReader& lines, const TableOptions& options,
                                  Remarks& remarks) {
  const std::optional<char> declared = ReadSepLine(lines);
  Layout layout;
  layout.lines_above_rows = std::max<int64_t>(options.skipped_lines, declared ? 1 : 0);
  const std::optional<char> known = options.delimiter ? options.delimiter : declared;
  layout.delimiter = known ? *known : FindDelimiter(lines, layout, options);
  const absl::StatusOr<Dialect> dialect =
      options.dialect ? *options.dialect : FindDialect(lines, layout, remarks);
  if (!dialect.ok()) return dialect.status();
  layout.dialect = *dialect;

  RecordReader records(lines, layout.delimiter, layout.dialect, layout.lines_above_rows);
  const Sample sample = TakeSample(records);
  if (!records.status().ok()) return records.status();
  if (sample.empty()) return absl::InvalidArgumentError("the input has no rows");
  if (absl::Status found = FindRows(sample, options, layout, remarks); !found.ok()) return found;
  return layout;
}

}  // namespace hitd
