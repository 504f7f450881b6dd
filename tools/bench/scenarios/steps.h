// Steps that several scenarios take.

#pragma once

#include <absl/status/statusor.h>

#include "tools/bench/figures.h"
#include "tools/bench/ledger.h"
#include "tools/bench/server.h"
#include "tools/bench/workload.h"

namespace hitd::bench {

// How many hitd has made since it started. 0 for a peer.
absl::StatusOr<double> Compactions(const Server& server);

// Increments each key once, in scattered order, on a server that has none of them.
absl::StatusOr<Ledger> Preload(const Server& server, const KeySpace& keys);

struct Measured {
  LoadResult result;
  Sample sample;
};

// Runs the workload on one of the server's sockets. For hitd it counts the compactions meanwhile.
absl::StatusOr<Measured> MeasureAt(const std::string& socket_path, const Server& server,
                                   const Workload& workload);

// The same on its usual socket, and adds the run to the ledger.
absl::StatusOr<Sample> MeasureLoad(const Server& server, const Workload& workload, Ledger& ledger);

Reading Mebibytes(std::string_view key, std::string_view heading, double bytes);

absl::StatusOr<Reading> PeakMemory(const Server& server);

}  // namespace hitd::bench
