// Results as JSON. A plain model stands between the commands and nlohmann-json, so that only one
// file pays for compiling it.

#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace hitd {

struct JsonField {
  std::string name;
  std::variant<std::nullptr_t, bool, int64_t, std::string> value;
};
using JsonObject = std::vector<JsonField>;

// Each returns one line that is safe on a terminal. A string that is not UTF-8 shows with U+FFFD,
// and a further field, NAME_base64, has its exact bytes.
std::string JsonLine(const JsonObject& object);
std::string JsonArrayLine(const std::vector<JsonObject>& objects);

}  // namespace hitd
