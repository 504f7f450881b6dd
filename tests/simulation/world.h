#pragma once

#include <cstdint>

#include "storage/files/data_folder.h"
#include "tests/simulation/disk/fake_disk.h"
#include "tests/simulation/disk/fake_file_system.h"
#include "tests/simulation/history_check.h"
#include "tests/simulation/journal.h"
#include "tests/simulation/model.h"
#include "tests/simulation/random.h"
#include "tests/simulation/timeline.h"
#include "tests/simulation/workload.h"

namespace hitd::simulation {

// All that outlives a process: one seed's machine, and its clients' memory.
struct World {
  World(uint64_t seed, Sabotage sabotage, Journal& run_journal)
      : journal(run_journal),
        random(seed),
        // Sectors smaller than any real one tear a short frame as real ones tear a long frame.
        disk(random, journal, timeline, random.Pick({32, 128, 512, 4096}), sabotage) {}

  // Whether an error from the store has an excuse.
  bool disk_has_misbehaved() const { return disk.has_failed_a_sync() || disk.has_been_full(); }

  Journal& journal;
  Random random;
  Timeline timeline;
  FakeDisk disk;
  FakeFileSystem files{disk, timeline, random, journal};
  DataFolder folder{files, "/"};
  Model model;
  Workload workload{random, model, journal};
  HistoryCopy follower;  // Of the feed.
  bool created = false;  // The store has opened at least once.
};

}  // namespace hitd::simulation
