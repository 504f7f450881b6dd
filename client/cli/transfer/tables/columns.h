#pragma once

#include <absl/status/status.h>

#include <span>

#include "client/cli/transfer/tables/layout.h"
#include "client/cli/transfer/tables/sample.h"

namespace hitd {

// Whether the row has a name that a column of counts goes by, or one that the user gave.
bool NamesColumns(const SampleRow& row, const TableOptions& options);

// Whether such a name stands above a number in `data`, as that in a title seldom does.
bool NamesCountsOf(const SampleRow& row, const SampleRow& data);

bool IsExportHeader(const SampleRow& row);

// Sets the layout's columns. `header` may be null.
absl::Status ChooseColumns(const SampleRow* header, std::span<const SampleRow> rows,
                           const TableOptions& options, Layout& layout);

}  // namespace hitd
