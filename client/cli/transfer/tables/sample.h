#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/transfer/tables/record_reader.h"

namespace hitd {

// One of a table's first rows.
struct SampleRow {
  std::string_view cell(size_t column) const;
  size_t filled_cells() const;
  size_t width() const;  // Up to the last cell that is filled.
  bool has_number() const;
  bool looks_like_data() const { return filled_cells() >= 2 && has_number(); }

  uint64_t line;
  std::vector<std::string> cells;
};

// Ends early at a fault, which `records` then holds.
std::vector<SampleRow> TakeSample(RecordReader& records);

// A number, or SQL's NULL in its place.
bool LooksLikeCount(std::string_view cell);

}  // namespace hitd
