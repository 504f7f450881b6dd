#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include <absl/container/btree_map.h>

#include "storage/files/data_folder.h"
#include "storage/totals/totals.h"

namespace hitd {

struct KeyFacts {
  bool IsExpiredAt(int64_t now_ms) const { return expires_at_ms != 0 && expires_at_ms < now_ms; }

  Kind kind = Kind::kAbsent;
  int64_t expires_at_ms = 0;
};

// A walk over the keys of one space in their order, expired ones included.
struct KeyScan {
  Space space = 0;
  std::string prefix;
  std::string first_name;  // Where to start, if that is past the prefix.
  uint64_t sequence = 0;   // It sees one instant, at which at least this frame had applied.
  // Runs on another thread, until it says no.
  std::function<bool(std::string_view name, const KeyFacts& facts)> visit;
};

// Reads keys from a snapshot of the totals, and from the log that is not folded into them. It
// remembers that log between scans, so each reads only the frames that are new. One thread at a
// time may call.
class KeyReader {
 public:
  KeyReader(const DataFolder& folder, const Totals& totals) : folder_(folder), totals_(totals) {}

  // The scan's frame must have been written.
  absl::Status Read(const KeyScan& scan);
  void Forget();

 private:
  absl::Status ReadOnce(const KeyScan& scan);
  absl::Status CatchUp(const TotalsState& state, uint64_t sequence);
  absl::Status Remember(const Frame& frame);

  const DataFolder& folder_;
  const Totals& totals_;

  // What the log says from `start_` to `end_`.
  LogPosition start_;
  LogPosition end_;
  absl::btree_map<std::string, KeyFacts> recent_;  // By row.
  uint32_t flushed_spaces_ = 0;
};

}  // namespace hitd
