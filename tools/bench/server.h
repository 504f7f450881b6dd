#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "hitd/client.h"
#include "tools/bench/contender.h"
#include "tools/bench/process.h"
#include "tools/bench/scratch.h"

namespace hitd::bench {

// A contender with a scratch folder of its own, which outlasts restarts. One may run at a time.
class Server {
 public:
  // False or a failure, such as LOADING, means "not yet". kDataLoss and kInvalidArgument are final.
  using Probe = std::function<absl::StatusOr<bool>(Client&)>;

  // `contender` must outlive the server.
  Server(const Contender& contender, std::unique_ptr<Scratch> scratch);

  // Has hitd open its memcached socket from the next start on.
  void ServeMemcached() { serves_memcached_ = is_hitd(); }

  // Starts the program and returns once it answers PING, or once `is_ready` says so.
  absl::Status Start();
  absl::Status Start(const Probe& is_ready);

  absl::Status Stop();
  void Kill() { process_.reset(); }

  // Has the server compact its data, in its own way, and waits until it is done.
  absl::Status Settle() const;

  // The first line that the program prints for --version. The server must not be running.
  absl::StatusOr<std::string> Version() const;

  absl::StatusOr<double> InfoNumber(std::string_view field) const;
  absl::StatusOr<double> ResidentBytes() const { return process_->MemoryBytes("VmRSS"); }
  absl::StatusOr<double> PeakResidentBytes() const { return process_->MemoryBytes("VmHWM"); }

  // The end of what the program has printed since its last start.
  std::string RecentOutput() const;

  absl::StatusOr<Client> Connect() const;

  // A command line that runs the server's own client on it.
  absl::StatusOr<std::vector<std::string>> Cli(const std::vector<std::string>& arguments) const;

  // A place for a scenario's own file.
  std::filesystem::path PathOf(std::string_view name) const { return scratch_->path() / name; }

  bool is_hitd() const { return contender_.product == Product::kHitd; }
  std::string socket_path() const { return scratch_->path() / "socket"; }
  std::string memcached_socket_path() const { return socket_path() + (is_hitd() ? ".mc" : ""); }

 private:
  absl::Status Await(const Probe& probe, std::chrono::microseconds interval) const;
  std::filesystem::path output_path() const { return scratch_->path() / "output"; }

  const Contender& contender_;
  bool serves_memcached_ = false;
  std::unique_ptr<Scratch> scratch_;
  std::unique_ptr<Process> process_;  // Last, so that it dies before its folder goes.
};

}  // namespace hitd::bench
