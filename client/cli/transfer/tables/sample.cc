#include "client/cli/transfer/tables/sample.h"

#include <algorithm>

#include "client/cli/transfer/tables/count_parser.h"

namespace hitd {
namespace {

constexpr size_t kSampleRows = 100;
constexpr size_t kSampleBytes = size_t{16} << 20;

}  // namespace

std::string_view SampleRow::cell(size_t column) const {
  return column < cells.size() ? WithoutPadding(cells[column]) : "";
}

size_t SampleRow::filled_cells() const {
  return std::ranges::count_if(cells, [](const std::string& text) { return !text.empty(); });
}

size_t SampleRow::width() const {
  size_t width = cells.size();
  while (width > 0 && cell(width - 1).empty()) --width;
  return width;
}

bool SampleRow::has_number() const { return std::ranges::any_of(cells, LooksLikeCount); }

std::vector<SampleRow> TakeSample(RecordReader& records) {
  std::vector<SampleRow> rows;
  size_t size_bytes = 0;
  while (rows.size() < kSampleRows && size_bytes < kSampleBytes && records.Next()) {
    for (const std::string_view cell : records.cells())
      size_bytes += sizeof(std::string) + cell.size();
    rows.push_back({records.line(), {records.cells().begin(), records.cells().end()}});
  }
  return rows;
}

bool LooksLikeCount(std::string_view cell) {
  // A no-break space, in a file whose encoding is not known yet.
  std::string text(cell);
  if (!IsUtf8(text)) std::ranges::replace(text, '\xa0', ' ');
  return LooksNumeric(text) || cell == "NULL";
}

}  // namespace hitd
