#include "tests/simulation/simulation.h"

#include <unistd.h>

#include <csignal>

#include <fmt/core.h>

#include "storage/fold/offline_compaction.h"
#include "tests/simulation/clients.h"
#include "tests/simulation/driver.h"
#include "tests/simulation/violation.h"
#include "tests/simulation/world.h"

namespace hitd::simulation {
namespace {

using std::chrono_literals::operator""h;
using std::chrono_literals::operator""min;
using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

constexpr size_t kKiB = 1024;

// Each process has its own, so a log may meet less memory than the one that wrote it.
StoreOptions PickOptions(World& world) {
  Random& random = world.random;
  StoreOptions options;
  if (random.OneIn(3)) options.sync_interval = random.Pick({200ms, 1000ms});
  options.compaction = {.every = random.Pick<Duration>({20ms, 1s, 1h}),
                        .log_bytes = random.Pick({kKiB, 4 * kKiB, 1024 * kKiB})};
  // An empty table's indexes take 68 KiB, so below that all is evicted as soon as it may be.
  options.memory = {
      .table_bytes = random.Pick({kKiB, 4 * kKiB, 16 * kKiB, 71 * kKiB, 300 * kKiB, 4096 * kKiB}),
      .fold_bytes = random.Pick({kKiB, 1024 * kKiB, 1024 * kKiB}),
      .cache_bytes = random.Pick({4 * kKiB, 256 * kKiB}),
      .chunk_bytes = kKiB};
  // Only with room for the large values does a warm-up go on in the background.
  if (world.workload.has_large_values() && random.OneIn(2))
    options.memory.table_bytes = 4096 * kKiB;
  if (random.OneIn(8)) options.values_quota_bytes = kKiB;
  // So that a counter's buckets add up to all its increments, whatever its expiry.
  options.history.included = {""};
  options.timezone = random.OneIn(10) ? "Asia/Kathmandu" : "UTC";
  return options;
}

// Most faults do their harm only if the power goes while their traces are still in the cache. So
// a store that is `fragile` gets more of them, and sooner.
FaultPlan PickFaults(Random& random, bool fragile) {
  FaultPlan plan;
  plan.crash = random.OneIn(3) ? Crash::kKill : Crash::kPowerCut;
  plan.crash_at_operation = random.Between(
      1, fragile ? random.Pick({20, 100, 200}) : random.Pick({8, 100, 200, 400, 800}));
  plan.short_writes = random.OneIn(4);
  if (random.OneIn(3)) plan.fail_at_sync = random.Between(1, plan.crash_at_operation / 3 + 1);
  if (random.OneIn(5)) {
    plan.fill_at_operation = random.Between(1, plan.crash_at_operation);
    // The last is about where the store starts to refuse writes.
    plan.room_when_full_bytes = random.Pick<uint64_t>(
        {0, random.Below(256), random.Below(16 * kKiB), random.Between(1280 * kKiB, 1320 * kKiB)});
    plan.full_for = random.Pick<Duration>({5ms, 3s});
  }
  return plan;
}

void CheckStart(const World& world, const absl::Status& status) {
  if (status.ok() || world.disk.crash()) return;
  if (absl::IsDataLoss(status)) throw Violation("a start reports damage", status);
  if (!world.disk_has_misbehaved()) throw Violation("a start fails", status);
  world.journal.Count("starts that the disk refused");
}

void CompactWithoutDaemon(World& world) {
  if (!world.folder.HoldsData().value()) return;
  const Journal::Activity activity(world.journal, "offline compaction");
  const absl::Status status =
      CompactOffline(world.folder, world.timeline, PickOptions(world).memory);
  if (world.created || !absl::IsNotFound(status)) CheckStart(world, status);
}

// With no faults and no clients, every key that has an expiry must go by itself.
void AwaitExpiries(World& world, Driver& driver, Clients& clients) {
  const auto rest = [&] {
    bool rested = false;
    driver.Compact([&] { world.timeline.After(5min, [&] { rested = true; }); });
    Require(driver.RunUntil([&] { return rested; }), "the store ends without a fault");
  };
  clients.Send(world.workload.WatchEveryKey());
  rest();
  // The time that one leap has lasted must not count for the next.
  world.timeline.SetWallError(24h);
  for (int i = 0; i < 4; ++i) rest();
  world.timeline.SetWallError(48h);  // Past the last expiry.
  const Instant deadline = world.timeline.Now() + 2h;
  const auto any_expires = [&] {
    for (KeyId id = 0; id < world.model.key_count(); ++id) {
      if (world.model.Peek(id).attributes.expires_at_ms != 0) return true;
    }
    return false;
  };
  while (any_expires()) {
    Require(world.timeline.Now() < deadline, "an expired key is never deleted");
    rest();
  }
  // What has been deleted stays deleted, to watchers too.
  world.timeline.SetWallError(0h);
  clients.Send(world.workload.CheckWatches());
  clients.Send(world.workload.AuditWriters());
  Require(driver.RunUntil([&] { return clients.done(); }), "the store ends without a fault");
  world.journal.Count("audits after every expiry");
}

// Unless a fault ends it first, the daemon serves its clients to the end and stops cleanly.
void Serve(World& world, uint64_t command_count, bool is_last = false) {
  Driver driver(world, PickOptions(world));
  {
    const Journal::Activity activity(world.journal, world.created ? "recovery" : "creation");
    const absl::Status opened = driver.Open();
    CheckStart(world, opened);
    if (!opened.ok() || world.disk.crash()) return;
  }
  world.created = true;

  Clients clients(world, driver, command_count);
  if (driver.is_warming_up() && world.random.OneIn(2)) clients.Send(world.workload.Flush());
  if (world.random.OneIn(3)) clients.Send(world.workload.Audit());
  if (!driver.RunUntil([&] { return clients.done(); })) return;
  clients.Send(world.workload.CheckWatches());
  clients.Send(world.workload.AuditWriters());
  if (!driver.RunUntil([&] { return clients.done(); })) return;
  if (is_last) AwaitExpiries(world, driver, clients);

  bool stopped = false;
  driver.Sync([&] { driver.Compact([&] { stopped = true; }); });
  if (driver.RunUntil([&] { return stopped; })) world.journal.Count("clean stops");
}

void RunFaultyProcess(World& world) {
  Random& random = world.random;
  const FaultPlan plan = PickFaults(random, !world.created || world.disk.has_failed_a_sync());
  world.journal.Step("a process starts");
  world.disk.BeginProcess(plan);
  if (random.OneIn(4)) {
    // A crash at an operation never finds the disk idle, with replies just sent.
    world.timeline.After(random.Delay(2s), [&] { world.disk.CrashNow(plan.crash); });
  }
  random.OneIn(12) ? CompactWithoutDaemon(world) : Serve(world, random.Pick({20, 150, 400}));
  if (random.OneIn(2)) world.disk.CrashNow(Crash::kPowerCut);
  if (world.disk.crash() == Crash::kPowerCut) world.model.NotePowerCut();
  world.timeline.Clear();
  world.disk.EndProcess();
}

void RunSeed(uint64_t seed, Sabotage sabotage, Journal& journal) {
  SeedNameHash(seed);
  World world(seed, sabotage, journal);
  for (uint64_t left = world.random.Pick({8, 30, 60}); left > 0; --left) RunFaultyProcess(world);
  world.disk.BeginProcess({});
  Serve(world, 100, true);
  journal.Count("seeds");
}

std::string replay_advice;

// A failed assertion, in the store or in RocksDB, ends in abort(), which goes on after this.
void PrintReplayAdvice(int /*signal*/) {
  [[maybe_unused]] const ssize_t written =
      write(STDERR_FILENO, replay_advice.data(), replay_advice.size());
}

}  // namespace

std::optional<std::string> Simulate(uint64_t first_seed, uint64_t power_cuts, Journal& journal,
                                    Sabotage sabotage) {
  std::signal(SIGABRT, PrintReplayAdvice);
  for (uint64_t seed = first_seed; journal.total("power cuts") < power_cuts; ++seed) {
    replay_advice = fmt::format(
        "seed {0} failed; replay it with: hitd-simulation --seed {0} --cuts 1 --trace\n", seed);
    try {
      RunSeed(seed, sabotage, journal);
    } catch (const Violation& violation) {
      return fmt::format("{}\n{}", violation.what(), replay_advice);
    }
  }
  return std::nullopt;
}

}  // namespace hitd::simulation
