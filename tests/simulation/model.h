#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "storage/history/series.h"
#include "storage/key.h"
#include "storage/value.h"

namespace hitd::simulation {

using KeyId = size_t;

// What the store must hold. Commands run one at a time, so a crash may only take back the latest
// of them, whole, and none that a reply has vouched for. That puts every key between what was
// acknowledged and what was sent.
class Model {
 public:
  // How many of the changes since the last recovery something rests on.
  using Mark = size_t;

  struct State {
    Value value;
    Count gain = 0;  // What its history must add up to.
  };

  KeyId AddKey(Space space, std::string_view name);
  const Key& key(KeyId id) const { return cells_[id].key; }
  size_t key_count() const { return cells_.size(); }

  // A value stays here after it has expired, until it is deleted.
  const Value& Read(KeyId id);
  // The same, for a check that no reply shows.
  const Value& Peek(KeyId id) const { return cells_[id].state.value; }
  Census ReadCensus(Space space);
  void DependOnEverything() { command_needs_ = everything(); }
  void Write(KeyId id, Value value);
  void AddGain(KeyId id, int64_t delta) { SetGain(id, cells_[id].state.gain + delta); }
  void SetGain(KeyId id, Count gain);
  // For a record that may change nothing, and yet makes a frame.
  void NoteRecord() { changes_.push_back({0, cells_[0].state}); }
  // Ends a command whose changes went into `frame`. Returns what its reply shows or depends on.
  Mark EndCommand(uint64_t frame);

  // The earliest end of a frame, from `frame` on, at which the keys' states satisfied `matches`.
  std::optional<Mark> FindInstant(
      uint64_t frame, const std::function<bool(const std::vector<State>&)>& matches) const;

  Mark everything() const { return changes_.size(); }
  void MustSurviveKill(Mark mark);
  void MustSurvivePowerCut(Mark mark);

  void NotePowerCut() { power_was_cut_ = true; }
  // Takes back the commands after `last_frame`, where the store says that its log now ends. The
  // reads that follow show whether that is so. Returns how many changes were lost.
  size_t Recover(uint64_t last_frame);

 private:
  struct Cell {
    Key key;
    State state;
    Mark changed = 0;
  };
  struct Change {
    KeyId id;
    State before;
    uint64_t frame = 0;
  };

  std::string_view Keep(std::string_view bytes) { return *kept_.emplace(bytes).first; }

  std::set<std::string> kept_;  // What the keys and values borrow.
  std::vector<Cell> cells_;
  std::vector<Change> changes_;
  Mark command_start_ = 0;
  Mark command_needs_ = 0;
  Mark survives_kill_ = 0;
  Mark survives_power_cut_ = 0;
  uint64_t recovered_frame_ = 0;
  bool power_was_cut_ = false;
};

}  // namespace hitd::simulation
