#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "client/library/buffered/batch_sender.h"
#include "client/library/buffered/loss_ledger.h"
#include "client/library/buffered/shards.h"
#include "hitd/buffered_counter.h"

namespace hitd::buffered {

// A BufferedCounter within one process, and its thread. That works in rounds: each takes all that
// has gathered, and ends when all of it is durable or given up.
class Shipper {
 public:
  // What never changes, and so is safe to read in a forked child.
  struct Plan {
    BufferedCounterOptions options;
    std::vector<std::filesystem::path> sockets;
    uint64_t fork_depth = 0;
  };

  explicit Shipper(Plan plan);
  ~Shipper();

  bool Add(std::string_view key, int64_t delta) {
    const Shards::Outcome outcome = shards_.Add(key, delta);
    return outcome == Shards::Outcome::kAdded || FinishAdd(outcome, key, delta);
  }

  absl::Status Flush(wire::Timeout timeout);
  BufferedCounterStats Stats();

  const Plan& plan() const { return plan_; }

 private:
  using Batch = std::span<const Client::Increment>;

  bool FinishAdd(Shards::Outcome outcome, std::string_view key, int64_t delta);
  Shards::Outcome AddOnceThereIsRoom(std::string_view key, int64_t delta);
  uint64_t AskForRound();  // With mutex_ held. Returns one that has yet to start.

  // On the counter's thread.
  void Run();
  void ShipRound();
  void Ship(Batch batch);
  void Pause(const absl::Status& failure, std::chrono::milliseconds pause);

  const Plan plan_;
  Shards shards_;
  LossLedger losses_;
  std::atomic<bool> give_up_ = false;  // Set with mutex_ held.
  BatchSender sender_;

  std::mutex mutex_;
  std::condition_variable wake_thread_;
  std::condition_variable progress_;
  // Rounds count from 1.
  uint64_t wanted_round_ = 0;
  uint64_t started_round_ = 0;
  uint64_t emptied_round_ = 0;  // The last one that has made room.
  uint64_t finished_round_ = 0;
  bool waited_in_vain_ = false;  // Since there last was room.
  uint64_t shipped_sums_ = 0;
  size_t shipping_bytes_ = 0;
  absl::Status failure_;

  std::thread thread_;
};

}  // namespace hitd::buffered
