#include "tests/simulation/scan_check.h"

#include <algorithm>
#include <optional>

#include "tests/simulation/violation.h"

namespace hitd::simulation {

ScanCheck::ScanCheck(World& world, uint64_t sequence)
    : world_(world), max_rows_(world.random.Pick<size_t>({3, SIZE_MAX, SIZE_MAX})) {
  Random& random = world.random;
  const auto pick_key = [&] { return world.model.key(random.Below(world.model.key_count())); };
  const Key key = pick_key();
  range_.space = key.space;
  range_.sequence = sequence;
  if (random.OneIn(3)) range_.prefix = key.name.substr(0, random.Between(3, 5));
  if (random.OneIn(3)) range_.first_name = pick_key().name;
}

KeyScan ScanCheck::Request() {
  KeyScan scan = range_;
  scan.visit = [this](std::string_view name, const KeyFacts& facts) {
    seen_.push_back({std::string(name), facts.kind, facts.expires_at_ms});
    return seen_.size() < max_rows_;
  };
  return scan;
}

void ScanCheck::Verify() {
  world_.journal.Step("scanned", range_.prefix, seen_.size());
  const std::optional<Model::Mark> instant = world_.model.FindInstant(
      range_.sequence,
      [this](const std::vector<Model::State>& states) { return RowsOf(states) == seen_; });
  if (!instant) throw Violation("a scan shows the keys of no instant since it was asked for");
  world_.model.MustSurvivePowerCut(*instant);
  world_.journal.Count("keys that scans listed", seen_.size());
}

std::vector<ScanCheck::Row> ScanCheck::RowsOf(const std::vector<Model::State>& states) const {
  std::vector<Row> rows;
  for (KeyId id = 0; id < states.size(); ++id) {
    const Key& key = world_.model.key(id);
    const Value& value = states[id].value;
    if (value.exists() && key.space == range_.space && key.name.starts_with(range_.prefix) &&
        key.name >= range_.first_name) {
      rows.push_back({std::string(key.name), value.kind, value.attributes.expires_at_ms});
    }
  }
  std::ranges::sort(rows, {}, &Row::name);
  rows.resize(std::min(rows.size(), max_rows_));
  return rows;
}

}  // namespace hitd::simulation
