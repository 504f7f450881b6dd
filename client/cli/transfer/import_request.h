#pragma once

#include <optional>
#include <string>

#include "client/cli/transfer/redis/redis_address.h"
#include "client/cli/transfer/tables/table_options.h"
#include "hitd/import.h"

namespace hitd {

enum class HistoryChoice {
  kExact,  // Refuse history that cannot be kept as it is.
  kShift,  // Move each bucket into the daemon's own that holds its middle.
  kDrop,
};

// What the user has asked of `hit import`. One of the three sources is set.
struct ImportRequest {
  std::optional<std::string> path;
  std::optional<std::string> sized_file;
  std::optional<RedisAddress> redis;

  std::string sized_key;
  std::string encoding;
  TableOptions table;
  bool with_values = false;

  std::string prefix;
  ImportMode mode = ImportMode::kNew;
  HistoryChoice history = HistoryChoice::kExact;
  bool again = false;
  bool dry_run = false;
};

}  // namespace hitd
