// Steps that several scenarios take.

#pragma once

#include <absl/status/statusor.h>

#include "tools/bench/figures.h"
#include "tools/bench/ledger.h"
#include "tools/bench/server.h"
#include "tools/bench/workload.h"

namespace hitd::bench {

// Increments each key once, in scattered order, on a server that has none of them.
absl::StatusOr<Ledger> Preload(const Server& server, const KeySpace& keys);

// Runs the workload and adds it to the ledger. For hitd it also counts the compactions meanwhile.
absl::StatusOr<Sample> MeasureLoad(const Server& server, const Workload& workload, Ledger& ledger);

Reading Mebibytes(std::string_view key, std::string_view heading, double bytes);

absl::StatusOr<Reading> PeakMemory(const Server& server);

}  // namespace hitd::bench
