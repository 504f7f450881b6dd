#include "tools/bench/key_picker.h"

#include <numbers>
#include <numeric>

namespace hitd::bench {
namespace {

// Steps of the golden ratio spread most evenly. They reach every key if coprime to the count.
uint32_t ScatterStride(uint32_t count) {
  auto stride = static_cast<uint32_t>(count / std::numbers::phi);
  while (std::gcd(stride, count) != 1) ++stride;
  return stride;
}

}  // namespace

KeyPicker::KeyPicker(const Workload& workload)
    : distribution_(workload.distribution),
      count_(workload.keys.count),
      stride_(ScatterStride(count_)),
      zipf_(count_) {
  Random seeds(workload.seed);
  for (uint32_t connection = 0; connection < workload.connections; ++connection) {
    streams_.push_back({Random(seeds()), connection});
  }
}

std::span<uint32_t> KeyPicker::Pick(uint32_t connection, std::span<uint32_t> room) {
  Stream& stream = streams_[connection];
  switch (distribution_) {
    case Distribution::kUniform:
      for (uint32_t& key : room) key = stream.random.Below(count_);
      return room;
    case Distribution::kZipf:
      for (uint32_t& key : room) key = Scatter(zipf_.Draw(stream.random));
      return room;
    case Distribution::kEachOnce:
      break;
  }
  size_t picked = 0;
  for (; picked < room.size() && stream.next_rank < count_; stream.next_rank += streams_.size()) {
    room[picked++] = Scatter(stream.next_rank);
  }
  return room.first(picked);
}

}  // namespace hitd::bench
