#include "tests/simulation/driver.h"

#include <algorithm>
#include <set>
#include <utility>

#include "tests/simulation/scan_check.h"
#include "tests/simulation/violation.h"

namespace hitd::simulation {
namespace {

constexpr Duration kMaxTurnTime = std::chrono::microseconds(500);
constexpr Duration kResendAfter = std::chrono::milliseconds(300);

// Far more than any run needs, since every fault passes within seconds.
constexpr Duration kStallTime = std::chrono::minutes(10);
constexpr int kStallEvents = 200'000;

}  // namespace

Driver::Driver(World& world, const StoreOptions& options)
    : world_(world),
      options_(options),
      executor_(world.timeline, world.random, world.journal, [this] { ScheduleTurn(); }) {}

Driver::~Driver() {
  if (store_ != nullptr) {
    const StoreStats stats = store_->stats();
    world_.journal.Count("evictions", stats.evictions);
    world_.journal.Count("cold loads", stats.cold_reads);
    world_.journal.Count("folds", stats.compaction.count);
    world_.journal.Count("failed folds", stats.compaction.failures);
  }
  const Journal::Activity activity(world_.journal, "the exit");
  store_.reset();
}

absl::Status Driver::Open() {
  auto store = Store::Open(world_.folder, options_, executor_, world_.timeline);
  if (!store.ok()) return store.status();
  store_ = *std::move(store);
  witness_ = std::make_unique<ExpiryWitness>(world_, *store_);
  if (!is_alive()) return absl::OkStatus();
  world_.journal.Step("recovered", "up to frame", store_->acknowledged_sequence());
  world_.journal.Count("changes that a crash took back",
                       world_.model.Recover(store_->acknowledged_sequence()));
  if (is_warming_up()) world_.journal.Count("warm-ups in the background");
  ScheduleTurn();
  return absl::OkStatus();
}

void Driver::Send(Command command, Callback applied, Callback replied) {
  Attempt({std::move(command), std::move(applied), std::move(replied)});
}

void Driver::Sync(Callback done) {
  ScheduleTurn();
  store_->Sync([this, mark = world_.model.everything(), done = std::move(done)] {
    if (!is_alive()) return;
    world_.model.MustSurvivePowerCut(mark);
    done();
  });
}

void Driver::Compact(Callback done) {
  ScheduleTurn();
  store_->Compact(
      [this, mark = world_.model.everything(), done = std::move(done)](const absl::Status& status) {
        if (!is_alive()) return;
        if (status.ok()) {
          world_.model.MustSurvivePowerCut(mark);
        } else if (absl::IsDataLoss(status) || !world_.disk_has_misbehaved()) {
          throw Violation("a compaction fails", status);
        }
        done();
      });
}

void Driver::Scan(Callback done) {
  ScheduleTurn();
  const auto check = std::make_shared<ScanCheck>(world_, store_->last_sequence());
  store_->Scan(check->Request(), [this, check, before = store_->stats(),
                                  done = std::move(done)](const absl::Status& status) {
    if (!is_alive()) return;
    witness_->NoteDeletions();
    if (status.ok()) {
      check->Verify();
      const bool folded = store_->stats().compaction.count > before.compaction.count;
      if (folded && !before.compacting) world_.journal.Count("scans that saw a whole fold pass");
      if (!folded && before.log_bytes > 0) world_.journal.Count("scans of the unfolded log");
    } else if (absl::IsDataLoss(status) || !world_.disk_has_misbehaved()) {
      throw Violation("a scan fails", status);
    }
    done();
  });
}

void Driver::ReadHistory(Callback done) {
  ScheduleTurn();
  const auto read = std::make_shared<HistoryRead>(HistoryRead{
      world_.random.OneIn(3), store_->last_sequence(), world_.follower, std::move(done)});
  const auto begun = [this, read](const absl::StatusOr<std::shared_ptr<Export>>& source) {
    if (!source.ok()) return AbandonRead(*read, source.status());
    read->source = *source;
    read->copy.Begin(**source);
    if ((*source)->content() == Export::Content::kChanges)
      world_.journal.Count("reads of the feed");
    ReadNextPage(read);
  };
  read->is_feed ? store_->exporter().BeginChanges("", read->copy.version(), begun)
                : store_->exporter().Begin({kHistoryDatabase}, true, begun);
}

void Driver::ReadNextPage(const std::shared_ptr<HistoryRead>& read) {
  const auto row_count = std::make_shared<size_t>();
  const auto work = [read, row_count, page_rows = world_.random.Pick<size_t>({3, 1000})] {
    return read->source->ReadPage([&](const ExportedRow& row) {
      read->copy.Take(row);
      return ++*row_count < page_rows;
    });
  };
  store_->scanner().Run(work, [this, read, row_count](const absl::Status& status) {
    if (!is_alive() || !status.ok()) return AbandonRead(*read, status);
    if (*row_count > 0) return ReadNextPage(read);
    witness_->NoteDeletions();
    read->copy.Verify(world_.model, read->sequence, world_.journal);
    if (read->is_feed) world_.follower = read->copy;
    for (const Run& run : read->source->state().history.runs) {
      if (run.tier == kDays) world_.journal.Count("runs of days that were read");
    }
    read->done();
  });
}

void Driver::AbandonRead(const HistoryRead& read, const absl::Status& status) {
  if (!is_alive()) return;
  if (absl::IsDataLoss(status) || !world_.disk_has_misbehaved()) {
    throw Violation("reading the history fails", status);
  }
  read.done();
}

bool Driver::RunUntil(const std::function<bool()>& finished) {
  Timeline& timeline = world_.timeline;
  const Instant deadline = timeline.Now() + kStallTime;
  for (int events = 0; is_alive() && !finished(); ++events) {
    Require(!timeline.empty() && events < kStallEvents, "the store has stalled");
    const Timeline::Event event = timeline.Advance();
    Require(timeline.Now() < deadline, "the store has stalled");
    while (!promises_.empty() && promises_.front().durable_at < timeline.Now()) {
      world_.model.MustSurvivePowerCut(promises_.front().mark);
      promises_.pop_front();
    }
    event();
    witness_->NoteDeletions();
  }
  if (!world_.disk.crash() && !store_->failure().ok()) {
    if (!world_.disk.has_failed_a_sync()) throw Violation("the log gives up", store_->failure());
    world_.journal.Count("exits after a failed sync");
  }
  return is_alive();
}

void Driver::Attempt(Request request) {
  if (!is_alive()) return;
  ScheduleTurn();
  witness_->NoteDeletions();
  Keyspace& keyspace = store_->keyspace();
  const Command& command = request.command;
  const auto is_resident = [&](KeyId id) { return keyspace.IsResident(world_.model.key(id)); };
  if (!std::ranges::all_of(command.keys, is_resident)) return Load(std::move(request));

  const Store::Admission admission = Admit(command);
  if (admission == Store::Admission::kWait) return waiting_to_write_.push_back(std::move(request));
  if (admission == Store::Admission::kRefused) {
    if (absl::IsDataLoss(store_->refusal()) || !world_.disk_has_misbehaved()) {
      throw Violation("a write is refused", store_->refusal());
    }
    world_.journal.Count("refused writes");
    return world_.timeline.After(kResendAfter, [this, request] { Attempt(request); });
  }

  keyspace.set_now_ms(world_.timeline.UnixMs());
  world_.journal.Step(command.name,
                      command.keys.empty() ? "" : world_.model.key(command.keys[0]).name);
  world_.journal.Count("commands");
  if (request.loaded) world_.journal.Count(std::string(command.name).append(" after a cold load"));
  if (is_warming_up()) {
    world_.journal.Count(std::string(command.name).append(" during the warm-up"));
  }
  if (executor_.IsBusy(Executor::Lane::kLoad)) {
    world_.journal.Count(std::string(command.name).append(" beside a load"));
  }
  command.run(keyspace);
  const uint64_t frame = keyspace.TakeDependency();
  replies_.push_back({frame, world_.model.EndCommand(frame), std::move(request.replied)});
  request.applied();
}

void Driver::Load(Request request) {
  LoadList list;
  std::vector<Key> keys;
  for (const KeyId id : std::set(request.command.keys.begin(), request.command.keys.end())) {
    const Key& key = world_.model.key(id);
    // One that misses again has lost keys while it waited for others, so it asks for them all.
    if (!request.loaded && store_->keyspace().IsResident(key)) continue;
    list.Add(key);
    keys.push_back(key);
  }
  request.loaded = true;
  store_->Load(std::move(list), [this, keys, request](const absl::Status& status) {
    if (!status.ok()) throw Violation("a load fails", status);
    for (const Key& key : keys) {
      Require(store_->keyspace().IsResident(key), "a key is not resident after its load");
    }
    Attempt(request);
  });
}

Store::Admission Driver::Admit(const Command& command) {
  if (!command.writes) return Store::Admission::kAdmitted;
  size_t record_bytes = command.value_bytes;
  for (const KeyId id : command.keys) {
    record_bytes += world_.model.key(id).name.size() + Keyspace::kMaxLoggedBytesPerKey;
  }
  return store_->AdmitWrite(record_bytes);
}

void Driver::ScheduleTurn() {
  if (std::exchange(turn_scheduled_, true)) return;
  world_.timeline.After(world_.random.Delay(kMaxTurnTime), [this] { EndTurn(); });
}

void Driver::EndTurn() {
  const Journal::Activity activity(world_.journal, "a turn");
  turn_scheduled_ = false;
  WakeAt(store_->EndTurn());
  if (!is_alive()) return;
  ReleaseReplies();

  // As in the daemon, a writer that must go on waiting causes no further turn.
  for (size_t count = waiting_to_write_.size(); count > 0; --count) {
    if (Admit(waiting_to_write_.front().command) == Store::Admission::kWait) {
      const bool for_fold = executor_.IsBusy(Executor::Lane::kFold);
      if (for_fold) world_.journal.Count("turns in which writers waited for a fold");
      return;
    }
    Request request = std::move(waiting_to_write_.front());
    waiting_to_write_.pop_front();
    Attempt(std::move(request));
  }
}

void Driver::ReleaseReplies() {
  const uint64_t acknowledged = store_->acknowledged_sequence();
  world_.journal.Step("acknowledged", "up to frame", acknowledged);
  for (Reply& reply : std::exchange(replies_, {})) {
    if (reply.frame > acknowledged) {
      replies_.push_back(std::move(reply));
      continue;
    }
    if (options_.sync_interval) {
      world_.model.MustSurviveKill(reply.mark);
      promises_.push_back({world_.timeline.Now() + *options_.sync_interval, reply.mark});
    } else {
      world_.model.MustSurvivePowerCut(reply.mark);
    }
    reply.replied();
  }
}

void Driver::WakeAt(Instant due) {
  if (due <= world_.timeline.Now()) return ScheduleTurn();
  if (std::exchange(wake_at_, due) == due || due == kNever) return;
  world_.timeline.After(due - world_.timeline.Now(), [this, due] {
    if (wake_at_ == due) ScheduleTurn();
  });
}

}  // namespace hitd::simulation
