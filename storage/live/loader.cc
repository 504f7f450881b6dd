#include "storage/live/loader.h"

#include <array>
#include <utility>

#include <spdlog/spdlog.h>

#include "storage/encoding/value_coding.h"

namespace hitd {
namespace {

constexpr size_t kKeysPerJob = 256;
constexpr size_t kKeysPerRead = 256;
constexpr size_t kWarmUpStepBytes = size_t{128} << 10;

void AddFound(ByteBuffer& found, std::string_view row, const Value& value) {
  char* out =
      found.Room(kMaxVarintBytes + row.size() + kMaxValueOverheadBytes + value.bytes.size());
  found.EndAt(PutValue(PutString(out, row), value));
}

}  // namespace

void LoadList::Add(const Key& key) {
  char* out = PutVarint(rows_.Room(kMaxVarintBytes + 1 + key.name.size()), 1 + key.name.size());
  rows_.EndAt(PutBytes(PutFixed(out, key.space), key.name));
  ++size_;
}

void Loader::Load(LoadList keys, Done done) {
  cold_read_count_ += keys.size();
  waiting_.push_back({std::move(keys), std::move(done)});
}

void Loader::Poll(uint64_t folded_sequence) {
  const auto has_room = [this] { return reading_from_.size() < Executor::kLoadsInFlight; };
  while (!waiting_.empty() && has_room()) {
    auto requests = std::make_shared<std::vector<Request>>();
    for (size_t keys = 0; keys < kKeysPerJob && !waiting_.empty(); waiting_.pop_front()) {
      keys += waiting_.front().keys.size();
      requests->push_back(std::move(waiting_.front()));
    }
    Submit(
        folded_sequence, [this, requests] { Read(*requests); },
        [this, requests, folded_sequence] {
          for (const Request& request : *requests) {
            Insert(request.found, folded_sequence);
            request.done(request.status);
          }
        });
  }
  if (next_warm_up_ != nullptr && has_room()) {
    const auto step = std::exchange(next_warm_up_, nullptr);
    Submit(
        folded_sequence, [this, step] { Read(*step); },
        [this, step, folded_sequence] { Finish(*step, folded_sequence); });
  }
}

void Loader::StartWarmUp(uint64_t folded_sequence) {
  WarmUpStep step;
  Read(step);
  Finish(step, folded_sequence);
}

void Loader::Submit(uint64_t folded_sequence, std::function<void()> work,
                    std::function<void()> done) {
  executor_.Submit(Executor::Lane::kLoad, std::move(work),
                   [this, reading = reading_from_.insert(folded_sequence), done = std::move(done)] {
                     done();
                     reading_from_.erase(reading);
                   });
}

void Loader::Read(std::vector<Request>& requests) const {
  std::vector<std::string_view> rows;
  for (Request& request : requests) {
    for (Decoder in(request.keys.rows_.view()); !in.done() && request.status.ok(); rows.clear()) {
      while (!in.done() && rows.size() < kKeysPerRead) rows.push_back(in.String());
      request.status = totals_.Get(rows, [&](std::string_view row, const Value& value) {
        AddFound(request.found, row, value);
        return true;
      });
    }
  }
}

void Loader::Read(WarmUpStep& step) const {
  const std::string first_row = std::exchange(step.next_row, "");
  step.status = totals_.Scan(first_row, [&](std::string_view row, const Value& value) {
    if (step.found.size() >= kWarmUpStepBytes) {
      step.next_row = row;
      return false;
    }
    AddFound(step.found, row, value);
    return true;
  });
}

void Loader::Finish(WarmUpStep& step, uint64_t folded_sequence) {
  Insert(step.found, folded_sequence);
  warming_up_ = false;
  if (!step.status.ok()) {
    spdlog::error("{}", std::string(step.status.message()));
  } else if (step.next_row.empty()) {
    keyspace_.NoteAllLoaded();
  } else if (keyspace_.table().memory_bytes() < table_bytes_ / 8 * 7) {
    warming_up_ = true;
    next_warm_up_ = std::make_shared<WarmUpStep>(WarmUpStep{.next_row = std::move(step.next_row)});
  }
}

void Loader::Insert(const ByteBuffer& found, uint64_t folded_sequence) {
  constexpr size_t kRun = 32;
  std::array<Key, kRun> keys;
  std::array<Value, kRun> values;
  for (Decoder in(found.view()); !in.done();) {
    size_t count = 0;
    for (; count < kRun && !in.done(); ++count) {
      keys[count] = KeyOfRow(in.String());
      values[count] = GetValue(in);
    }
    keyspace_.Prefetch({keys.data(), count});
    for (size_t i = 0; i < count; ++i) keyspace_.AddLoaded(keys[i], values[i], folded_sequence);
  }
}

}  // namespace hitd
