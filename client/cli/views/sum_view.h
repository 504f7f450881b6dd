#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/views/output.h"
#include "client/cli/views/period.h"

namespace hitd {

struct SumView {
  struct Part {
    std::string host;
    KnownCount sum;
  };

  std::string prefix;
  std::optional<CoveredPeriod> period;  // Nothing for totals.
  KnownCount sum;
  bool by_host = false;
  std::vector<Part> parts;  // If by host.
};

Rendered Render(const SumView& view, const Output& output);

}  // namespace hitd
