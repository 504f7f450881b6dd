#pragma once

#include <absl/status/status.h>

#include "client/cli/transfer/line_reader.h"
#include "client/cli/transfer/row.h"
#include "client/cli/transfer/tables/table_options.h"

namespace hitd {

// Reads CSV or TSV of keys and counts. Only success says that the rows given to `sink` are right.
absl::Status ReadTable(LineReader& lines, const TableOptions& options, RowSink sink,
                       Remarks& remarks);

}  // namespace hitd
