// What a key holds, shown the same way by every subcommand.

#pragma once

#include <string>
#include <vector>

#include "client/cli/json.h"
#include "client/library/operations.h"

namespace hitd {

// A key that holds nothing is a counter at 0.
JsonObject ContentAsJson(const std::string& key, const KeyContent& content);

// For a table's cell.
std::string ContentAsText(const KeyContent& content);

// A table for the terminal on stdout. Takes one content for each key, and shows each in full.
std::string ContentsTable(const std::vector<std::string>& keys,
                          const std::vector<KeyContent>& contents);

}  // namespace hitd
