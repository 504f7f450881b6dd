#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/bench/contender.h"
#include "tools/bench/figures.h"

namespace hitd::bench {

// One server's samples for one row: at least one, and all of the same figures.
using Rounds = std::vector<Sample>;

// Each figure's own median.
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
};

}  // namespace hitd::bench
