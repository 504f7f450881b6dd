#include "tests/simulation/model.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "tests/simulation/violation.h"

namespace hitd::simulation {

KeyId Model::AddKey(Space space, std::string_view name) {
  cells_.push_back({Key(space, Keep(name))});
  return cells_.size() - 1;
}

const Value& Model::Read(KeyId id) {
  command_needs_ = std::max(command_needs_, cells_[id].changed);
  return cells_[id].state.value;
}

Census Model::ReadCensus(Space space) {
  DependOnEverything();
  Census census;
  for (const Cell& cell : cells_) {
    if (cell.key.space != space || !cell.state.value.exists()) continue;
    ++census.keys;
    if (cell.state.value.attributes.expires_at_ms != 0) ++census.expiring_keys;
    if (cell.state.value.kind == Kind::kBytes) census.value_bytes += cell.state.value.bytes.size();
  }
  return census;
}

void Model::Write(KeyId id, Value value) {
  value.bytes = Keep(value.bytes);
  changes_.push_back({id, cells_[id].state});
  cells_[id].state.value = value;
  command_needs_ = cells_[id].changed = everything();
}

void Model::SetGain(KeyId id, Count gain) {
  State& state = cells_[id].state;
  if (cells_[id].key.space != kHistoryDatabase || state.gain == gain) return;
  changes_.push_back({id, state});
  state.gain = gain;
  command_needs_ = everything();
}

Model::Mark Model::EndCommand(uint64_t frame) {
  for (; command_start_ < changes_.size(); ++command_start_) changes_[command_start_].frame = frame;
  return std::exchange(command_needs_, 0);
}

std::optional<Model::Mark> Model::FindInstant(
    uint64_t frame, const std::function<bool(const std::vector<State>&)>& matches) const {
  std::vector<State> values(cells_.size());
  std::ranges::transform(cells_, values.begin(), &Cell::state);
  std::optional<Mark> found;
  for (Mark mark = everything();;) {
    if (matches(values)) found = mark;
    if (mark == 0 || changes_[mark - 1].frame <= frame) return found;
    const uint64_t undone = changes_[mark - 1].frame;
    for (; mark > 0 && changes_[mark - 1].frame == undone; --mark) {
      values[changes_[mark - 1].id] = changes_[mark - 1].before;
    }
  }
}

void Model::MustSurviveKill(Mark mark) { survives_kill_ = std::max(survives_kill_, mark); }

void Model::MustSurvivePowerCut(Mark mark) {
  MustSurviveKill(mark);
  survives_power_cut_ = std::max(survives_power_cut_, mark);
}

size_t Model::Recover(uint64_t last_frame) {
  const Mark promised = power_was_cut_ ? survives_power_cut_ : survives_kill_;
  const uint64_t lowest = promised == 0 ? recovered_frame_ : changes_[promised - 1].frame;
  const uint64_t highest = changes_.empty() ? recovered_frame_ : changes_.back().frame;
  if (last_frame < lowest || last_frame > highest) {
    throw Violation(fmt::format("the log ends at frame {}, but {} was acknowledged and {} was sent",
                                last_frame, lowest, highest));
  }
  size_t lost = 0;
  for (; !changes_.empty() && changes_.back().frame > last_frame; changes_.pop_back(), ++lost) {
    cells_[changes_.back().id].state = changes_.back().before;
  }
  changes_.clear();
  for (Cell& cell : cells_) cell.changed = 0;
  command_start_ = survives_kill_ = survives_power_cut_ = 0;
  recovered_frame_ = last_frame;
  power_was_cut_ = false;
  return lost;
}

}  // namespace hitd::simulation
