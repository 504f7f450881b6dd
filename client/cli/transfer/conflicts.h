#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <map>
#include <span>
#include <string>

#include "client/cli/transfer/row.h"
#include "hitd/client.h"

namespace hitd {

// Faults of one kind that turn up in no order. It counts them, and shows those of the first lines.
class Findings {
 public:
  // Whether one on this line would be shown, and so is worth describing.
  bool Count(uint64_t line);
  void Describe(uint64_t line, const std::string& text);

  // OK if there are none.
  absl::Status AsStatus(std::string_view advice) const;

 private:
  int64_t count_ = 0;
  std::multimap<uint64_t, std::string> shown_;
};

// Finds the rows that the daemon would refuse as it stands. `mode` is not kReplace.
absl::Status FindConflicts(Client& client, ImportMode mode, std::span<const Row> rows,
                           Findings& conflicts);

}  // namespace hitd
