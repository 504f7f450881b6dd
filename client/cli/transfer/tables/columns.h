#pragma once

#include <absl/status/status.h>

#include <span>

#include "client/cli/transfer/tables/layout.h"
#include "client/cli/transfer/tables/sample.h"

namespace hitd {

// Whether the row has a name that a column of counts goes by, or one that the user gave.
bool NamesColumns(const SampleRow& row, const TableOptions& options);

bool IsExportHeader(const SampleRow& row);

// Sets the layout's columns. `header` may be null.
absl::Status ChooseColumns(const SampleRow* header, std::span<const SampleRow> rows,
                           const TableOptions& options, Layout& layout);

}  // namespace hitd
