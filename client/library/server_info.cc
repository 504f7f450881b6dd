#include "hitd/server_info.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

namespace hitd {
inline namespace api {

ServerInfo::ServerInfo(std::string_view reply) {
  for (const absl::string_view line : absl::StrSplit(std::string(reply), "\r\n")) {
    const size_t colon = line.find(':');
    if (colon == absl::string_view::npos || line.front() == '#') continue;
    fields_.emplace(line.substr(0, colon), line.substr(colon + 1));
  }
}

std::string ServerInfo::Text(std::string_view name) const {
  const auto field = fields_.find(name);
  return field == fields_.end() ? "" : field->second;
}

std::optional<int64_t> ServerInfo::Integer(std::string_view name) const {
  int64_t value = 0;
  if (!absl::SimpleAtoi(Text(name), &value)) return std::nullopt;
  return value;
}

int64_t ServerInfo::KeyCount() const {
  int64_t keys = 0;
  for (int database = 0; database < kDatabases; ++database) keys += KeyCount(database);
  return keys;
}

int64_t ServerInfo::KeyCount(int database) const {
  for (absl::string_view part : absl::StrSplit(Text("db" + std::to_string(database)), ',')) {
    int64_t keys = 0;
    if (absl::ConsumePrefix(&part, "keys=") && absl::SimpleAtoi(part, &keys)) return keys;
  }
  return 0;  // An empty database has no line.
}

}  // namespace api
}  // namespace hitd
