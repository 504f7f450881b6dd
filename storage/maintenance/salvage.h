#pragma once

#include <functional>
#include <optional>

#include "storage/maintenance/log_walk.h"
#include "storage/maintenance/table_reader.h"

namespace hitd {

struct Salvaged {
  Censuses censuses;
  std::optional<Censuses> last_known;  // What the damaged store last said of itself.
  // Without the manifest, a file that a crash left over cannot be told from a needed one, and a
  // missing one goes unnoticed.
  bool had_manifest = false;
};

struct LossListener {
  OnLostRows on_rows;
  std::function<void(const LogGap&)> on_frames;
};

// Writes all that can be read of `damaged` as a new store, into the empty folder `destination`.
// Records hold outcomes, so a key is exact unless its last change is among what is lost. It changes
// nothing in `damaged`, and refuses a newer format.
absl::StatusOr<Salvaged> Salvage(const DataFolder& damaged, const DataFolder& destination,
                                 const LossListener& listener, const Progress& progress);

}  // namespace hitd
