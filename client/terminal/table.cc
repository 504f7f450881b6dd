#include "client/terminal/table.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace hitd {
namespace {

constexpr size_t kGapColumns = 2;
constexpr size_t kMinShortenedColumns = 8;

}  // namespace

Table::Table(std::vector<Align> columns) : columns_(std::move(columns)) {}

void Table::AddRow(std::vector<std::string> cells) {
  assert(cells.size() == columns_.size());
  rows_.push_back(std::move(cells));
}

std::string Table::Render(std::optional<size_t> max_columns) const {
  std::string text;
  for (const std::string& line : Lines(max_columns)) text.append(line) += '\n';
  return text;
}

std::vector<std::string> Table::Lines(std::optional<size_t> max_columns,
                                      std::string_view ellipsis) const {
  const std::vector<size_t> widths = Widths(max_columns);
  std::vector<std::string> lines;
  for (const std::vector<std::string>& row : rows_) {
    std::string& text = lines.emplace_back();
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = Shortened(row[i], widths[i], ellipsis);
      const size_t padding = widths[i] - DisplayWidth(cell);
      if (columns_[i] == Align::kRight) text.append(padding, ' ');
      text += cell;
      if (i + 1 == row.size()) break;
      text.append(kGapColumns + (columns_[i] == Align::kLeft ? padding : 0), ' ');
    }
  }
  return lines;
}

std::vector<size_t> Table::Widths(std::optional<size_t> max_columns) const {
  std::vector<size_t> widths(columns_.size());
  for (const std::vector<std::string>& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], DisplayWidth(row[i]));
  }
  if (max_columns) {
    size_t room = *max_columns;
    for (size_t i = 1; i < widths.size(); ++i) room -= std::min(room, kGapColumns + widths[i]);
    widths[0] = std::min(widths[0], std::max(room, kMinShortenedColumns));
  }
  return widths;
}

}  // namespace hitd
