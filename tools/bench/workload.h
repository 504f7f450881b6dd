#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace hitd::bench {

enum class Command {
  kIncr,
  kGet,  // Of counters.
  kGetValue,
  kSet,
  kIncrEx,
  kMulti,
  kLimit,
  kLuaLimit,
  kMemcachedIncr,
  // These two only prepare for others.
  kSetKnownValue,
  kMemcachedSetZero,
};

// Those that a user can choose.
const std::map<std::string, Command>& CommandsByName();

// Whether it adds 1 to a counter that MGET can read.
bool AddsOne(Command command);

enum class Distribution {
  kUniform,
  kZipf,
  kEachOnce,  // The run ends when the keys do, whatever the time.
};

// Keys 0 to count - 1, each the prefix and its number, padded with zeros to the length.
struct KeySpace {
  std::string prefix = "bench:";
  uint32_t count = 1000;
  uint32_t length_bytes = 16;
};

// A closed loop: each connection writes a round of `pipeline` requests, then waits for the replies.
struct Workload {
  Command command = Command::kIncr;
  KeySpace keys;
  Distribution distribution = Distribution::kUniform;
  uint32_t connections = 50;
  uint32_t pipeline = 1;
  bool reconnect = false;  // A new connection for each round.
  double seconds = 10;
  uint64_t seed = 1;
  uint32_t limit_max = 1'000'000;
  uint32_t limit_window_ms = 60'000;
  std::string script_sha;  // For Command::kLuaLimit.
};

// Reads a positive count such as "250", "1k" or "10M".
absl::StatusOr<uint32_t> ParseCount(std::string_view text);

// Returns `base` changed as a row such as "50x16:1M" or "50x1:1k:zipf:reconnect" says.
absl::StatusOr<Workload> ParseRow(std::string_view row, Workload base);

}  // namespace hitd::bench
