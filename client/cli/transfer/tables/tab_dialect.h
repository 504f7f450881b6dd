#pragma once

#include <absl/status/statusor.h>

#include "client/cli/transfer/line_reader.h"
#include "client/cli/transfer/row.h"
#include "client/cli/transfer/tables/table_options.h"

namespace hitd {

// Tells a spreadsheet's tab-separated file from that of `mysql -B`, by reading all of it. Fails if
// either could have written it, and they would mean different keys.
absl::StatusOr<Dialect> FindTabDialect(LineReader& lines, Remarks& remarks);

}  // namespace hitd
