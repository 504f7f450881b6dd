#include "tools/bench/workload.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <limits>
#include <span>
#include <vector>

#include "storage/status_macros.h"

namespace hitd::bench {

const std::map<std::string, Command>& CommandsByName() {
  static const std::map<std::string, Command> kCommands = {
      {"incr", Command::kIncr},
      {"get", Command::kGet},
      {"get-value", Command::kGetValue},
      {"set", Command::kSet},
      {"increx", Command::kIncrEx},
      {"multi", Command::kMulti},
      {"limit", Command::kLimit},
      {"lua-limit", Command::kLuaLimit},
      {"memcached-incr", Command::kMemcachedIncr}};
  return kCommands;
}

bool AddsOne(Command command) {
  return command == Command::kIncr || command == Command::kIncrEx || command == Command::kMulti;
}

absl::StatusOr<uint32_t> ParseCount(std::string_view text) {
  const uint32_t unit = text.ends_with('k') ? 1000 : text.ends_with('M') ? 1'000'000 : 1;
  const std::string digits(text.substr(0, text.size() - (unit > 1 ? 1 : 0)));
  uint32_t number = 0;
  if (!absl::SimpleAtoi(digits, &number) || number == 0 ||
      number > std::numeric_limits<uint32_t>::max() / unit) {
    return absl::InvalidArgumentError(
        fmt::format("'{}' is not a count; write one like 250, 1k or 10M, up to 4294M", text));
  }
  return number * unit;
}

absl::StatusOr<Workload> ParseRow(std::string_view row, Workload base) {
  const absl::Status malformed = absl::InvalidArgumentError(fmt::format(
      "cannot read the row '{}'; write CONNECTIONSxPIPELINE:KEYS[:zipf][:reconnect]", row));
  const std::vector<std::string> parts = absl::StrSplit(std::string(row), ':');
  const std::vector<std::string> shape = absl::StrSplit(parts[0], 'x');
  if (parts.size() < 2 || shape.size() != 2) return malformed;

  HITD_ASSIGN_OR_RETURN(base.connections, ParseCount(shape[0]));
  HITD_ASSIGN_OR_RETURN(base.pipeline, ParseCount(shape[1]));
  HITD_ASSIGN_OR_RETURN(base.keys.count, ParseCount(parts[1]));
  for (const std::string& word : std::span(parts).subspan(2)) {
    if (word == "zipf") {
      base.distribution = Distribution::kZipf;
    } else if (word == "reconnect") {
      base.reconnect = true;
    } else {
      return malformed;
    }
  }
  return base;
}

}  // namespace hitd::bench
