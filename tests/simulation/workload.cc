#include "tests/simulation/workload.h"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <numeric>
#include <string>

#include <fmt/core.h>

#include "storage/rules/counter.h"
#include "storage/rules/once.h"
#include "storage/rules/values.h"
#include "tests/simulation/violation.h"

namespace hitd::simulation {
namespace {

constexpr size_t kHotKeys = 4;
constexpr size_t kKeysPerByteString = 4;
constexpr int64_t kOnceLifetimeMs = int64_t{24} * 3600 * 1000;

std::string Describe(const Value& value) {
  if (!value.exists()) return "nothing";
  if (value.kind == Kind::kCounter) return std::to_string(value.total);
  return fmt::format("{} bytes of version {}", value.bytes.size(), value.attributes.version);
}

// The model's own statement of the rule for adding.
AddOutcome AddTo(Value& value, int64_t delta) {
  if (value.kind == Kind::kBytes) return AddOutcome::kNotACounter;
  if (__builtin_add_overflow(value.total, delta, &value.total)) return AddOutcome::kOverflow;
  value.kind = Kind::kCounter;
  return AddOutcome::kAdded;
}

int64_t SumUpTo(uint64_t sequence) { return static_cast<int64_t>(sequence * (sequence + 1) / 2); }

}  // namespace

Workload::Workload(Random& random, Model& model, Journal& journal)
    : random_(random), model_(model), journal_(journal) {
  // Only large values make the totals outgrow the first step of the warm-up, or a segment the room
  // that it first reserved.
  const bool large = random.OneIn(8);
  shared_key_count_ = large ? 64 : random.Pick({6, 24, 120});
  max_value_bytes_ = large ? 400'000 : random.Pick({100, 2000});
  for (size_t i = 0; i < shared_key_count_; ++i) {
    const auto space = random.Pick<Space>({0, 0, 1, kDatabaseCount - 1});
    model.AddKey(space, fmt::format("key{}{}", i, std::string(random.Pick({0, 9, 60}), '_')));
  }
  for (uint64_t i = random.Between(1, 2); i > 0; --i) {
    const std::string name = fmt::format("writer{}", i);
    writers_.push_back({model.AddKey(kWriterSpace, name), model.AddKey(0, name)});
  }
}

Command Workload::Pick() {
  struct Row {
    uint64_t weight;
    Command (Workload::*make)();
  };
  static constexpr std::array kRows = {
      Row{8, &Workload::Add}, Row{4, &Workload::AddAll}, Row{2, &Workload::Delete},
      Row{2, &Workload::Set}, Row{6, &Workload::Get},    Row{1, &Workload::CountKeys},
  };
  const uint64_t heaviest = std::ranges::max(kRows, {}, &Row::weight).weight;
  while (true) {
    const Row& row = kRows[random_.Below(kRows.size())];
    if (random_.Below(heaviest) < row.weight) return (this->*row.make)();
  }
}

Command Workload::Add() {
  const KeyId id = PickKey();
  return {"add", {id}, [this, id, delta = PickDelta()](Keyspace& keyspace) {
            Value value = model_.Read(id);
            const AddOutcome outcome = AddTo(value, delta);
            if (outcome == AddOutcome::kAdded) model_.Write(id, value);
            const AddResult result = hitd::Add(keyspace, model_.key(id), delta);
            Require(result.outcome == outcome, "an addition has the wrong outcome");
            Require(outcome != AddOutcome::kAdded || result.total == value.total,
                    "an addition returns the wrong total");
          }};
}

Command Workload::AddAll() {
  std::vector<KeyId> ids(random_.Between(2, random_.Pick({3, 12})));
  std::vector<int64_t> deltas(ids.size());
  std::ranges::generate(ids, [this] { return PickKey(); });
  std::ranges::generate(deltas, [this] { return PickDelta(); });
  return {"add all", ids, [this, ids, deltas](Keyspace& keyspace) {
            std::map<KeyId, Value> values;
            AddOutcome outcome = AddOutcome::kAdded;
            for (size_t i = 0; i < ids.size() && outcome == AddOutcome::kAdded; ++i) {
              outcome = AddTo(values.emplace(ids[i], model_.Read(ids[i])).first->second, deltas[i]);
            }
            std::vector<Key> keys(ids.size());
            std::ranges::transform(ids, keys.begin(), [this](KeyId id) { return model_.key(id); });
            Require(hitd::AddAll(keyspace, keys, deltas) == outcome,
                    "an addition to several keys has the wrong outcome");
            if (outcome != AddOutcome::kAdded) return;
            for (const auto& [id, value] : values) model_.Write(id, value);
          }};
}

Command Workload::Delete() {
  const KeyId id = PickKey();
  return {"delete", {id}, [this, id](Keyspace& keyspace) {
            Compare(keyspace, id);
            const bool existed = model_.Read(id).exists();
            if (existed) model_.Write(id, {});
            Require(hitd::Delete(keyspace, model_.key(id)) == existed, "a delete misreports");
          }};
}

Command Workload::Set() {
  const KeyId id = random_.Below(shared_key_count_) / kKeysPerByteString * kKeysPerByteString;
  const size_t size_bytes = random_.Below(max_value_bytes_ / random_.Pick({1, 10, 10, 100}));
  const uint64_t version = random_.Below(1000);
  return {.name = "set",
          .keys = {id},
          .run =
              [this, id, size_bytes, version](Keyspace& keyspace) {
                Compare(keyspace, id);
                const std::string bytes(size_bytes, static_cast<char>(version));
                const Value value = Value::Bytes(bytes, {.version = version});
                model_.Write(id, value);
                keyspace.Write(keyspace.Read(model_.key(id)), value);
              },
          .value_bytes = size_bytes};
}

Command Workload::Get() {
  const KeyId id = PickKey();
  return {"get", {id}, [this, id](Keyspace& keyspace) { Compare(keyspace, id); }, false};
}

Command Workload::CountKeys() {
  return {"count keys", {}, [this](Keyspace& keyspace) { CompareCensuses(keyspace); }, false};
}

Command Workload::Once(OnceWriter& writer) {
  const uint64_t sequence = writer.next;
  writer.last_sent = std::max(writer.last_sent, sequence);
  const std::string result = std::to_string(SumUpTo(sequence));
  const auto run = [this, &writer, sequence, result](Keyspace& keyspace) {
    Compare(keyspace, writer.key);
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
    for (KeyId id = 0; id < model_.key_count(); ++id) Compare(keyspace, id);
    CompareCensuses(keyspace);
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

int64_t Workload::PickDelta() {
  if (random_.OneIn(50)) return std::numeric_limits<int64_t>::max() / random_.Pick({-2, 2});
  return static_cast<int64_t>(random_.Below(200)) - 50;
}

void Workload::Compare(Keyspace& keyspace, KeyId id) {
  const Key& key = model_.key(id);
  const Value found = keyspace.Read(key).value;
  const Value& expected = model_.Read(id);
  if (found == expected) return;
  throw Violation(
      fmt::format("{} holds {} and should hold {}", key.name, Describe(found), Describe(expected)));
}

void Workload::CompareCensuses(Keyspace& keyspace) {
  for (Space database = 0; database < kDatabaseCount; ++database) {
    Require(keyspace.ReadCensus(database) == model_.ReadCensus(database), "a census is wrong");
  }
}

}  // namespace hitd::simulation
