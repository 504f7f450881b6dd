// The only ways in which a user's text reaches SQL.

#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <string_view>

namespace hitd::fleet {

// The most keys, and the most bytes of keys, to name in one statement.
inline constexpr size_t kMaxListedKeys = 10'000;
inline constexpr size_t kMaxListedKeyBytes = size_t{512} << 10;

// For a database or a cluster: letters, digits, _ and -. A failure's message starts with `what`.
absl::StatusOr<std::string> ParsePlainName(std::string_view what, const std::string& text);

// A string literal that spells every byte in hexadecimal.
std::string BytesLiteral(std::string_view bytes);

// Conditions on the column `key` that its index can serve. `keys` is not empty.
std::string KeyIsOneOf(std::span<const std::string> keys);
std::string KeyStartsWith(std::string_view prefix);

}  // namespace hitd::fleet
