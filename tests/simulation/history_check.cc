#include "tests/simulation/history_check.h"

#include <optional>
#include <vector>

#include "tests/simulation/violation.h"

namespace hitd::simulation {

void HistoryCopy::Begin(const Export& source) {
  version_ = source.version();
  if (source.content() != Export::Content::kChanges) counters_.clear();
}

void HistoryCopy::Take(const ExportedRow& row) {
  auto& units = counters_[std::string(row.name)];
  if (row.is_whole) units = {};
  for (const Unit unit : kUnits) {
    for (const Bucket& bucket : row.history[unit]) units[unit][bucket.start] = bucket.count;
  }
}

void HistoryCopy::Verify(Model& model, uint64_t sequence, Journal& journal) const {
  std::vector<Count> gains(model.key_count());
  for (KeyId id = 0; id < gains.size(); ++id) {
    const auto found = counters_.find(model.key(id).name);
    if (model.key(id).space != kHistoryDatabase || found == counters_.end()) continue;
    PerUnit<Count> sums{};
    for (const Unit unit : kUnits) {
      for (const auto& [start, count] : found->second[unit]) sums[unit] += count;
    }
    Require(sums[kMinutes] == sums[kDays] && sums[kHours] == sums[kDays],
            "a counter's minutes, hours and days disagree");
    gains[id] = sums[kDays];
    journal.Count("buckets that were added up", found->second[kMinutes].size());
  }
  const std::optional<Model::Mark> instant =
      model.FindInstant(sequence, [&](const std::vector<Model::State>& states) {
        return std::ranges::equal(states, gains, {}, &Model::State::gain);
      });
  if (!instant) throw Violation("the buckets add up to the increments of no instant");
  model.MustSurvivePowerCut(*instant);
}

}  // namespace hitd::simulation
