// What keys hold, shown the same way by every subcommand.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/json.h"
#include "client/cli/views/output.h"
#include "hitd/operations.h"

namespace hitd {

struct ContentsView {
  struct Row {
    std::string key;
    KeyContent content;
    std::string host;
    std::optional<absl::int128> wide_total;  // Stands in for the total, if it may pass 64 bits.
  };

  std::vector<Row> rows;
  bool by_host = false;
};

// Shows each value in full.
Rendered Render(const ContentsView& view, const Output& output);

// A key that holds nothing is a counter at 0.
JsonObject ContentAsJson(const std::string& key, const KeyContent& content);

// For a table's cell.
std::string ContentAsText(const KeyContent& content);

}  // namespace hitd
