#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace hitd {

// Whole numbers with units, such as 500ms, 1h30m or 90d, from 1 ms up to `max_ms`. Abseil has no
// days, and is slow for each call.
std::optional<int64_t> ParseDurationMs(std::string_view text, int64_t max_ms);

}  // namespace hitd
