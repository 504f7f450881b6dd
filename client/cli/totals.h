// A counter's total, shown the same way by every subcommand.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "client/cli/json.h"

namespace hitd {

JsonObject TotalAsJson(const std::string& key, int64_t total);

// A table that fits the terminal on stdout. Takes one total for each key.
std::string TotalsTable(const std::vector<std::string>& keys, const std::vector<int64_t>& totals);

}  // namespace hitd
