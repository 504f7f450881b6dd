#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace hitd {

enum class ProgressUnit { kBytes, kCount };

// A line on stderr that shows how far a job has come, if stderr is a terminal. Destroy it before
// printing anything else: that erases the line. For one thread at a time.
class ProgressBar {
 public:
  explicit ProgressBar(ProgressUnit unit = ProgressUnit::kBytes);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // Cheap to call often: it draws ten times a second at most.
  void Update(std::string_view label, uint64_t done, uint64_t total);

 private:
  const ProgressUnit unit_;
  const bool enabled_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point next_draw_;
};

// The bar's text, at most `columns` (at least 1) wide.
std::string ProgressLine(std::string_view label, uint64_t done, uint64_t total, size_t columns,
                         ProgressUnit unit = ProgressUnit::kBytes);

}  // namespace hitd
