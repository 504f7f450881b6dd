#include "tests/simulation/workload.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "storage/rules/counter.h"
#include "storage/rules/once.h"
#include "tests/simulation/violation.h"

namespace hitd::simulation {
namespace {

constexpr size_t kHotKeys = 4;
constexpr size_t kLastingWatches = 4;
constexpr Space kWritersDatabase = 2;  // Never flushed.
constexpr int64_t kOnceLifetimeMs = int64_t{24} * 3600 * 1000;

int64_t SumUpTo(uint64_t sequence) { return static_cast<int64_t>(sequence * (sequence + 1) / 2); }

// One atomic step.
Command Together(std::string_view name, std::vector<Command> parts) {
  Command whole{.name = name, .writes = false};
  for (const Command& part : parts) {
    whole.keys.insert(whole.keys.end(), part.keys.begin(), part.keys.end());
    whole.writes = whole.writes || part.writes;
    whole.value_bytes += part.value_bytes;
  }
  whole.run = [parts = std::move(parts)](Keyspace& keyspace) {
    for (const Command& part : parts) part.run(keyspace);
  };
  return whole;
}

}  // namespace

Workload::Workload(Random& random, Model& model, Journal& journal)
    : random_(random),
      model_(model),
      journal_(journal),
      has_large_values_(random.OneIn(5)),
      shared_key_count_(has_large_values_ ? 64 : random.Pick({8, 24, 120})),
      small_value_bytes_(has_large_values_ || random.OneIn(2) ? 200 : 2000),
      favourites_(random.Next()) {
  favourites_ &= random.Next();
  for (size_t i = 0; i < shared_key_count_; ++i) {
    const auto space = random.Pick<Space>({0, 0, 1, kDatabaseCount - 1});
    model.AddKey(space, fmt::format("key{}{}", i, std::string(random.Pick({0, 9, 60}), '_')));
  }
  for (uint64_t i = random.Between(1, 2); i > 0; --i) {
    const std::string name = fmt::format("writer{}", i);
    writers_.push_back({model.AddKey(kWriterSpace, name), model.AddKey(kWritersDatabase, name)});
  }
}

Command Workload::Pick() {
  struct Row {
    uint64_t weight;
    Command (Workload::*make)();
  };
  static constexpr std::array kRows = {
      Row{40, &Workload::Add},
      Row{20, &Workload::AddAll},
      Row{12, &Workload::AddWithin},
      Row{2, &Workload::Forget},
      Row{2, &Workload::Restore},
      Row{8, &Workload::Delete},
      Row{20, &Workload::Set},
      Row{12, &Workload::Expire},
      Row{24, &Workload::Join},
      Row{6, &Workload::AskVersion},
      Row{36, &Workload::Limit},
      Row{30, &Workload::Get},
      Row{5, &Workload::CountKeys},
      Row{1, &Workload::Flush},
      Row{1, &Workload::FlushBetweenHits},
      Row{4, &Workload::Several},
      Row{8, &Workload::Watch},
      Row{5, &Workload::CheckWatches},
  };
  constexpr uint64_t kFavour = 8;
  const uint64_t heaviest = std::ranges::max(kRows, {}, &Row::weight).weight * kFavour;
  while (true) {
    const size_t index = random_.Below(kRows.size());
    const Row& row = kRows[index];
    const uint64_t weight = row.weight * ((favourites_ >> index & 1) != 0 ? kFavour : 1);
    if (random_.Below(heaviest) < weight) return (this->*row.make)();
  }
}

Command Workload::Get() {
  const KeyId id = PickKey();
  return {"get", {id}, [this, id](Keyspace& keyspace) { mirror_.Compare(keyspace, id); }, false};
}

Command Workload::CountKeys() {
  return {
      "count keys", {}, [this](Keyspace& keyspace) { mirror_.CompareCensuses(keyspace); }, false};
}

Command Workload::Flush() { return FlushOf(model_.key(PickKey()).space); }

Command Workload::FlushOf(Space database) {
  const auto run = [this, database](Keyspace& keyspace) {
    keyspace.Flush(database);
    if (database == kHistoryDatabase) model_.NoteRecord();
    model_.DependOnEverything();
    for (KeyId id = 0; id < model_.key_count(); ++id) {
      if (model_.key(id).space != database) continue;
      model_.SetGain(id, 0);
      if (!model_.Peek(id).exists()) continue;
      model_.Write(id, {});
      journal_.Count("flushed keys");
    }
  };
  return {.name = "flush", .run = run, .value_bytes = kMaxRecordOverheadBytes};
}

// Repeated hits in one frame share a record, which must not reach across the flush.
Command Workload::FlushBetweenHits() {
  const KeyId id = PickKey(Role::kCounter);
  return Together("flush between hits",
                  {AddTo(id), AddTo(id), FlushOf(model_.key(id).space), AddTo(id), AddTo(id)});
}

Command Workload::Several() {
  std::vector<Command> parts(random_.Between(2, 5));
  std::ranges::generate(parts, [this] { return Pick(); });
  return Together("transaction", std::move(parts));
}

Command Workload::Watch() { return WatchOf(PickKey()); }

Command Workload::WatchEveryKey() {
  std::vector<Command> parts(shared_key_count_);
  for (KeyId id = 0; id < parts.size(); ++id) parts[id] = WatchOf(id);
  return Together("watch", std::move(parts));
}

Command Workload::WatchOf(KeyId id) {
  const auto run = [this, id](Keyspace& keyspace) {
    const Key& key = model_.key(id);
    const bool exists = mirror_.Compare(keyspace, id).exists();
    watched_.push_back({id, keyspace.watches().Watch(key, keyspace.Read(key).value),
                        mirror_.write_count(id), exists});
  };
  return {"watch", {id}, run, false};
}

Command Workload::CheckWatches() {
  const auto run = [this](Keyspace& keyspace) {
    for (const Watched& watched : watched_) Check(keyspace, watched);
    if (watched_.size() <= kLastingWatches) return;
    keyspace.watches().Release(watched_.front().ticket);
    watched_.pop_front();
  };
  return {"check watches", {}, run, false};
}

void Workload::Check(Keyspace& keyspace, const Watched& watched) {
  const bool written = mirror_.write_count(watched.id) != watched.write_count;
  const bool gone = watched.existed && !mirror_.Peek(keyspace, watched.id).exists();
  Require(keyspace.watches().HasChanged(watched.ticket, keyspace.now_ms()) == (written || gone),
          "a watch misreports");
  if (gone && !written) journal_.Count("watches of a key that expired or was flushed");
  if (keyspace.IsResident(model_.key(watched.id))) return;
  journal_.Count(written ? "watches of a key that changed and was evicted"
                         : "watches of a key that was only evicted");
}

Command Workload::Once(OnceWriter& writer) {
  const uint64_t sequence = writer.next;
  writer.last_sent = std::max(writer.last_sent, sequence);
  const std::string result = std::to_string(SumUpTo(sequence));
  const auto run = [this, &writer, sequence, result](Keyspace& keyspace) {
    mirror_.Compare(keyspace, writer.key);
    const OnceCheck check = CheckOnce(keyspace, model_.key(writer.key), sequence);
    if (check.verdict != OnceCheck::Verdict::kNew) {
      journal_.Count("retries that had been counted");
      Require(check.verdict == OnceCheck::Verdict::kStale || check.result == result,
              "a retry gets another result than the first try");
      return;
    }
    const AddResult added =
        hitd::Add(keyspace, model_.key(writer.counter), static_cast<int64_t>(sequence));
    Require(added.total == SumUpTo(sequence), "a writer's event was lost or counted twice");
    RememberOnce(keyspace, model_.key(writer.key), sequence, result, kOnceLifetimeMs);
    model_.Write(writer.counter, Value::Counter(added.total));
    model_.Write(writer.key,
                 Value::Bytes(result, {.expires_at_ms = keyspace.now_ms() + kOnceLifetimeMs,
                                       .version = sequence}));
  };
  return {"once", {writer.key, writer.counter}, run, true, result.size()};
}

Command Workload::Audit() {
  std::vector<KeyId> ids(model_.key_count());
  std::iota(ids.begin(), ids.end(), 0);
  const auto run = [this](Keyspace& keyspace) {
    for (KeyId id = 0; id < model_.key_count(); ++id) mirror_.Compare(keyspace, id);
    mirror_.CompareCensuses(keyspace);
    journal_.Count("audits of every key");
  };
  return {"audit", ids, run, false};
}

Command Workload::AuditWriters() {
  Command command = Audit();
  command.run = [this, audit = std::move(command.run)](Keyspace& keyspace) {
    audit(keyspace);
    for (const OnceWriter& writer : writers_) {
      Require(keyspace.Read(model_.key(writer.counter)).value.total == SumUpTo(writer.last_sent),
              "a writer's total is not exact after its retries");
    }
    journal_.Count("audits of the writers' totals");
  };
  return command;
}

KeyId Workload::PickKey() { return random_.Below(random_.OneIn(2) ? kHotKeys : shared_key_count_); }

KeyId Workload::PickKey(Role role) {
  const KeyId id = PickKey();
  return random_.OneIn(16) ? id : id - id % kRoleCount + static_cast<size_t>(role);
}

}  // namespace hitd::simulation
