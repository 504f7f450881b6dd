#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace hitd {

// The sizes of bucket, finest first. These numbers are stored.
enum Unit : size_t { kMinutes, kHours, kDays };
inline constexpr std::array kUnits = {kMinutes, kHours, kDays};
template <typename T>
using PerUnit = std::array<T, kUnits.size()>;

// Which increments are remembered, and for how long.
struct HistorySettings {
  enum class Verdict { kRecorded, kExcluded, kExpires };

  bool operator==(const HistorySettings&) const = default;

  // The longest prefix that fits decides.
  Verdict Judge(std::string_view name, bool expires) const;

  // No unit is kept for longer than the next.
  PerUnit<std::chrono::minutes> keep = {std::chrono::days(2), std::chrono::days(90),
                                        std::chrono::days(1827)};
  std::vector<std::string> included;  // Even with an expiry.
  std::vector<std::string> excluded;
};

}  // namespace hitd
