#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/views/output.h"
#include "client/cli/views/period.h"

namespace hitd {

struct TopView {
  struct Row {
    std::string key;
    absl::int128 count = 0;
    std::string host;
  };

  std::string prefix;
  std::optional<CoveredPeriod> period;  // Nothing for totals.
  bool by_host = false;
  std::vector<Row> rows;  // Largest first.
  // Of all that the rows were picked from. Ignored, like them, if the period is unknown.
  absl::int128 sum = 0;
  int64_t counters = 0;
};

Rendered Render(const TopView& view, const Output& output);

}  // namespace hitd
