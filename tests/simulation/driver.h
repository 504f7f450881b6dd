#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "storage/store.h"
#include "tests/simulation/expiry_witness.h"
#include "tests/simulation/seeded_executor.h"
#include "tests/simulation/world.h"

namespace hitd::simulation {

// Stands in for the daemon: it drives one Store in turns, as store.h prescribes, and tells the
// model what each reply has promised.
class Driver {
 public:
  using Callback = std::function<void()>;

  Driver(World& world, const StoreOptions& options);
  ~Driver();

  absl::Status Open();
  bool is_warming_up() const { return store_->stats().warming_up; }
  bool syncs_before_replies() const { return !options_.sync_interval; }

  // Calls `applied` when the connection's next command may run, and `replied` when the reply
  // leaves. A refused write is sent again until it is accepted.
  void Send(Command command, Callback applied, Callback replied);
  void Sync(Callback done);
  void Compact(Callback done);
  // Lists a part of some database.
  void Scan(Callback done);
  // Reads all history, through an export or the feed.
  void ReadHistory(Callback done);

  // Runs events until `finished`, and returns false if the process ends first.
  bool RunUntil(const std::function<bool()>& finished);

 private:
  struct Request {
    Command command;
    Callback applied;
    Callback replied;
    bool loaded = false;
  };
  struct Reply {
    uint64_t frame;
    Model::Mark mark;
    Callback replied;
  };
  struct Promise {
    Instant durable_at;
    Model::Mark mark;
  };

  struct HistoryRead {
    bool is_feed;
    uint64_t sequence;
    HistoryCopy copy;
    Callback done;
    std::shared_ptr<Export> source;
  };

  void ReadNextPage(const std::shared_ptr<HistoryRead>& read);
  void AbandonRead(const HistoryRead& read, const absl::Status& status);
  void Attempt(Request request);
  void Load(Request request);
  Store::Admission Admit(const Command& command);
  void ScheduleTurn();
  void EndTurn();
  void ReleaseReplies();
  void WakeAt(Instant due);
  bool is_alive() const { return !world_.disk.crash() && store_->failure().ok(); }

  World& world_;
  const StoreOptions options_;
  SeededExecutor executor_;
  std::unique_ptr<Store> store_;
  std::unique_ptr<ExpiryWitness> witness_;

  std::deque<Request> waiting_to_write_;
  std::vector<Reply> replies_;
  std::deque<Promise> promises_;  // Of a sync interval.
  bool turn_scheduled_ = false;
  Instant wake_at_ = kNever;
};

}  // namespace hitd::simulation
