#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "storage/history/series.h"

namespace hitd {

// Adds up counters, and keeps the largest. Of equal ones, the first name wins.
class Ranking {
 public:
  struct Row {
    std::string name;
    Count count = 0;
  };

  // It keeps fewer, and calls itself too large, once their names pass `max_bytes`.
  explicit Ranking(size_t size, size_t max_bytes = SIZE_MAX)
      : size_(size), bytes_left_(max_bytes) {}

  void Add(std::string_view name, Count count) {
    sum_ += count;
    ++key_count_;
    Offer(name, count);
  }

  // Takes in one of the same size that has seen other counters.
  void Absorb(const Ranking& other) {
    sum_ += other.sum_;
    key_count_ += other.key_count_;
    is_too_large_ |= other.is_too_large_;
    for (const Row& row : other.rows_) Offer(row.name, row.count);
  }

  Count sum() const { return sum_; }
  uint64_t key_count() const { return key_count_; }
  bool is_too_large() const { return is_too_large_; }

  // Largest first. Add nothing afterwards.
  const std::vector<Row>& Sorted() {
    std::ranges::sort(rows_, RanksHigher);
    return rows_;
  }

 private:
  static bool RanksHigher(const Row& a, const Row& b) {
    return a.count != b.count ? a.count > b.count : a.name < b.name;
  }

  void Offer(std::string_view name, Count count) {
    if (size_ > 0 && (rows_.size() < size_ || count >= rows_.front().count)) Enter(name, count);
  }

  void Enter(std::string_view name, Count count) {
    if (rows_.size() == size_) {
      if (count == rows_.front().count && name >= rows_.front().name) return;
      std::ranges::pop_heap(rows_, RanksHigher);
      bytes_left_ += rows_.back().name.size();
    } else {
      rows_.emplace_back();
    }
    if (name.size() > bytes_left_) {
      is_too_large_ = true;
      size_ = 0;
      return;
    }
    bytes_left_ -= name.size();
    rows_.back().name = name;
    rows_.back().count = count;
    std::ranges::push_heap(rows_, RanksHigher);
  }

  size_t size_;
  size_t bytes_left_;
  std::vector<Row> rows_;  // A heap with the lowest in front.
  Count sum_ = 0;
  uint64_t key_count_ = 0;
  bool is_too_large_ = false;
};

}  // namespace hitd
