#include "tools/bench/comparison.h"

#include <algorithm>
#include <span>

namespace hitd::bench {

Sample Medians(const Rounds& rounds) {
  Sample medians = rounds.front();
  std::vector<double> values(rounds.size());
  for (size_t i = 0; i < medians.size(); ++i) {
    std::ranges::transform(rounds, values.begin(), [&](const Sample& one) { return one[i].value; });
    std::ranges::sort(values);
    medians[i].value = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
  }
  return medians;
}

std::optional<double> RowResult::Ratio() const {
  const Reading hitd = Medians(by_contender.front()).front();
  std::optional<double> lowest;
  for (const Rounds& rounds : std::span(by_contender).subspan(1)) {
    if (rounds.empty()) continue;
    const double peer = Medians(rounds).front().value;
    const double ratio = hitd.figure.more_is_better ? hitd.value / peer : peer / hitd.value;
    lowest = std::min(ratio, lowest.value_or(ratio));
  }
  return lowest;
}

}  // namespace hitd::bench
