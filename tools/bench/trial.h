#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <utility>

#include "tools/bench/ledger.h"
#include "tools/bench/load.h"
#include "tools/bench/stopwatch.h"
#include "tools/bench/workload.h"

namespace hitd::bench {

// What a command needs on the server before its run, and what must be there afterwards.
class Trial {
 public:
  // Fails with kUnimplemented if the server lacks the command.
  static absl::StatusOr<Trial> Prepare(std::string socket_path, Workload workload, bool check);

  // The one to run.
  const Workload& workload() const { return workload_; }

  // Fails with kDataLoss if the server has not counted what it acknowledged.
  absl::Status Check(const LoadResult& result);

  // Whether Check looks at the server's totals.
  bool checks_totals() const { return checks_totals_; }

 private:
  Trial(std::string socket_path, Workload workload)
      : socket_path_(std::move(socket_path)), workload_(std::move(workload)) {}

  absl::Status PrepareServer();
  absl::Status PrepareLimits();
  absl::Status CheckLimits(const LoadResult& result) const;
  absl::StatusOr<LoadResult> SendEachOnce(Command command) const;

  std::string socket_path_;
  Workload workload_;
  bool checks_totals_ = false;
  std::optional<Ledger> ledger_;
  Clock::time_point start_;
};

}  // namespace hitd::bench
