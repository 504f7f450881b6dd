#include "storage/live/loader.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "storage/encoding/value_coding.h"

namespace hitd {
namespace {

constexpr size_t kKeysPerJob = 256;
constexpr size_t kBytesPerJob = size_t{1} << 20;
// RocksDB holds all the values of one read in memory together.
constexpr size_t kKeysPerRead = 256;
constexpr size_t kKeysPerReadOfValues = 4;
constexpr uint64_t kFewValueBytes = uint64_t{4} << 20;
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
  spaces_ |= 1U << key.space;
}

void Loader::Load(LoadList keys, Done done) {
  cold_read_count_ += keys.size();
  queued_bytes_ += keys.rows_.size();
  uint64_t value_bytes = 0;
  for (uint32_t spaces = keys.spaces_; spaces != 0; spaces &= spaces - 1) {
    value_bytes += keyspace_.censuses()[std::countr_zero(spaces)].value_bytes;
  }
  waiting_.push_back({std::move(keys), std::move(done),
                      value_bytes <= kFewValueBytes ? kKeysPerRead : kKeysPerReadOfValues});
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
        [this, requests, folded_sequence] { Finish(*requests, folded_sequence); });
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
  size_t found_bytes = 0;
  for (size_t i = 0; i < requests.size() && found_bytes < kBytesPerJob; ++i) {
    Read(requests[i]);
    found_bytes += requests[i].found.size();
  }
}

void Loader::Read(Request& request) const {
  request.was_read = true;
  const size_t max_bytes = table_bytes_ / 4 + kBytesPerJob;
  size_t count = 0;
  const auto wants_more = [&] {
    return request.found.size() < (count < request.keys.required_ ? max_bytes : kBytesPerJob);
  };
  std::vector<std::string_view> rows;
  for (Decoder in(request.keys.rows_.view()); !in.done() && request.status.ok() && wants_more();
       rows.clear()) {
    while (!in.done() && rows.size() < request.keys_per_read) rows.push_back(in.String());
    request.status = totals_.Get(rows, [&](std::string_view row, const Value& value) {
      AddFound(request.found, row, value);
      ++count;
      return wants_more();
    });
  }
  if (request.status.ok() && count < std::min(request.keys.required_, request.keys.size())) {
    request.found = ByteBuffer();
    request.status =
        absl::OutOfRangeError(fmt::format("this request would bring more than {} MiB from disk "
                                          "into memory; split it, or raise --memory",
                                          max_bytes >> 20));
  }
}

void Loader::Finish(std::vector<Request>& requests, uint64_t folded_sequence) {
  for (; !requests.back().was_read; requests.pop_back()) {
    waiting_.push_front(std::move(requests.back()));
  }
  for (const Request& request : requests) {
    queued_bytes_ -= request.keys.rows_.size();
    Insert(request.found, folded_sequence);
    request.done(request.status);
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
