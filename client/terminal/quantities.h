// Numbers as people like to read them.

#pragma once

#include <absl/numeric/int128.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace hitd {

// "1234567"
std::string PlainDigits(absl::int128 count);

// "1,234,567"
std::string FormatCount(absl::int128 count);

// "1 line", "2,000 lines"
std::string FormatCount(int64_t count, std::string_view noun);

// "0.25", "12.5", "1,235": fewer decimals as it grows.
std::string FormatRate(double rate);

// "512 B", "1.5 MiB"
std::string FormatBytes(uint64_t bytes);

// The two largest units: "42s", "3h 5m". A negative duration shows as "0s".
std::string FormatDuration(std::chrono::seconds duration);

}  // namespace hitd
