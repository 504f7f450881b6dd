#pragma once

#include <absl/numeric/int128.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace hitd::wire {

// Both take only a number's one plain spelling, as the daemon does: no plus, blank or leading zero.
std::optional<int64_t> ParsePlainInteger(std::string_view text);
std::optional<absl::int128> ParseWideCount(std::string_view text);

}  // namespace hitd::wire
