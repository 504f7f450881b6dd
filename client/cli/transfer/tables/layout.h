#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/transfer/line_reader.h"
#include "client/cli/transfer/row.h"
#include "client/cli/transfer/tables/table_options.h"

namespace hitd {

// Where the keys and the counts are in a table.
struct Layout {
  // Whether `hit export` wrote it, and so its keys have escapes.
  bool is_export() const { return expiry_column.has_value(); }

  char delimiter = ',';
  Dialect dialect = Dialect::kSpreadsheet;
  uint64_t lines_above_rows = 0;
  std::vector<std::string> header;  // Empty if there is none.
  size_t columns = 0;
  size_t key_column = 0;
  size_t count_column = 1;
  std::optional<size_t> expiry_column;
};

// Goes by the first rows. Where they allow two readings, it fails and names the option to give.
absl::StatusOr<Layout> FindLayout(LineReader& lines, const TableOptions& options, Remarks& remarks);

}  // namespace hitd
