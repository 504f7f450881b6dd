#include "client/cli/tally.h"

namespace hitd {

bool Tally::Count(std::string_view key) {
  if (const auto known = positions_.find(key); known != positions_.end()) {
    ++increments_[known->second].delta;
    return true;
  }
  if (!budget_.TakeKeyAndDelta(key)) return false;
  const size_t offset = key_bytes_.size();
  const std::string_view kept = std::string_view(key_bytes_.append(key)).substr(offset);
  positions_.emplace(kept, increments_.size());
  increments_.push_back({.key = kept, .delta = 1});
  return true;
}

void Tally::Clear() {
  // Unlike clear(), this keeps the table's memory for the next batch.
  positions_.erase(positions_.begin(), positions_.end());
  increments_.clear();
  key_bytes_.clear();
  budget_ = {};
}

}  // namespace hitd
