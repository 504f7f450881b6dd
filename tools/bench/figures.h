#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/bench/load.h"

namespace hitd::bench {

// Something that is measured.
struct Figure {
  std::string_view key;      // In JSON.
  std::string_view heading;  // In a table.
  int decimals = 0;
  bool more_is_better = false;
};

struct Reading {
  Figure figure;
  double value;

  std::string Text() const;
};

// What one run measured. The first reading is the one that servers are compared by.
using Sample = std::vector<Reading>;

// The rate and the latencies.
Sample SampleOf(const LoadResult& result);

}  // namespace hitd::bench
