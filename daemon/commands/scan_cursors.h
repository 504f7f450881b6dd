#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

namespace hitd::daemon {

struct ScanPosition {
  std::string next_name;
  // Every page judges by the scan's start, so none but the first waits for anything.
  uint64_t sequence = 0;
  int64_t now_ms = 0;
  uint64_t previous_cursor = 0;
};

// Clients need a cursor to be a number, so the positions stay here. The oldest are forgotten.
class ScanCursors {
 public:
  // Cursors of an earlier run are not taken for this one's.
  explicit ScanCursors(int64_t now_ms) : next_cursor_(static_cast<uint64_t>(now_ms) * 1000 + 1) {}

  uint64_t Add(ScanPosition position);
  // Null if it is unknown. A cursor stays good until the one after it is used.
  const ScanPosition* Use(uint64_t cursor);

 private:
  void Erase(uint64_t cursor);

  std::map<uint64_t, ScanPosition> positions_;
  size_t size_bytes_ = 0;
  uint64_t next_cursor_;  // Below 2^53, which JavaScript holds exactly.
};

}  // namespace hitd::daemon
