#pragma once

// The crash simulation: the real store, RocksDB included, on a fake disk and on one thread.
//
//   disk/fake_disk.h   the fault model
//   model.h            what must survive
//   workload.h         the commands
//   mirror.h           how a command's effect is compared with the model
//   expiry_witness.h   what the store may delete by itself
//   scan_check.h       what a scan must show
//   driver.h           the daemon's part
//
// A seed is one data folder, from its creation through a few dozen processes to a last audit. It
// decides every fault and every order of events, so a failure replays with the same build. What it
// leaves to chance are the random ids of the store and of RocksDB, and so the checksums: a torn
// write whose only lost byte happened to be zero is whole in one run and broken in the next.

#include <cstdint>
#include <optional>
#include <string>

#include "tests/simulation/disk/fake_disk.h"
#include "tests/simulation/journal.h"

namespace hitd::simulation {

// Runs whole seeds from `first_seed` up, until `journal` has counted that many power cuts. At the
// first broken promise it returns that, with the command that replays it; an abort prints the
// command too.
std::optional<std::string> Simulate(uint64_t first_seed, uint64_t power_cuts, Journal& journal,
                                    Sabotage sabotage = Sabotage::kNone);

}  // namespace hitd::simulation
