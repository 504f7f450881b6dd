#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/bench/contender.h"
#include "tools/bench/figures.h"

namespace hitd::bench {

// One server's samples for one row: all of the same figures, and none if it was left out.
using Rounds = std::vector<Sample>;

// Each figure's own median. Takes at least one sample.
Sample Medians(const Rounds& rounds);

struct RowResult {
  std::string name;
  std::vector<Rounds> by_contender;  // hitd first.

  // How many times better hitd's median is than the best peer's. Nothing without a peer.
  std::optional<double> Ratio() const;
};

struct Comparison {
  std::string scenario;
  std::vector<Contender> contenders;  // hitd first.
  std::vector<RowResult> rows;
  bool scratch_in_memory = false;
  bool totals_checked = true;
  double seconds = 0;
  double peer_seconds = 0;
};

}  // namespace hitd::bench
