// Results as JSON. A plain model stands between the commands and nlohmann-json, so that only one
// file pays for compiling it, and so that a sum past 64 bits keeps all its digits.

#pragma once

#include <absl/numeric/int128.h>

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace hitd {

struct JsonField;
using JsonObject = std::vector<JsonField>;
using JsonValue = std::variant<std::nullptr_t, bool, int64_t, absl::int128, double, std::string,
                               std::vector<JsonObject>>;

struct JsonField {
  std::string name;  // Needs no escapes.
  JsonValue value;
};

JsonValue NumberOrNull(const std::optional<absl::int128>& number);

// Each returns one line that is safe on a terminal. A string that is not UTF-8 shows with U+FFFD,
// and a further field, NAME_base64, has its exact bytes.
std::string JsonLine(const JsonObject& object);
std::string JsonArrayLine(const std::vector<JsonObject>& objects);

}  // namespace hitd
