#pragma once

#include <vector>

#include "client/cli/subcommand.h"
#include "client/cli/views/range.h"

namespace hitd {

// `parameters`, followed by --since and --until.
std::vector<Parameter> WithPeriod(std::vector<Parameter> parameters, RangeWords& words);

// The same, and --by.
std::vector<Parameter> WithHistoryRange(std::vector<Parameter> parameters, RangeWords& words);

}  // namespace hitd
