#include "daemon/commands/scan_cursors.h"

#include <utility>

namespace hitd::daemon {
namespace {

constexpr size_t kMaxBytes = size_t{4} << 20;

size_t BytesOf(const ScanPosition& position) {
  return 2 * sizeof(position) + position.next_name.size();
}

}  // namespace

uint64_t ScanCursors::Add(ScanPosition position) {
  size_bytes_ += BytesOf(position);
  positions_.emplace(next_cursor_, std::move(position));
  while (size_bytes_ > kMaxBytes) Erase(positions_.begin()->first);
  return next_cursor_++;
}

const ScanPosition* ScanCursors::Use(uint64_t cursor) {
  const auto found = positions_.find(cursor);
  if (found == positions_.end()) return nullptr;
  Erase(found->second.previous_cursor);
  return &found->second;
}

void ScanCursors::Erase(uint64_t cursor) {
  if (const auto node = positions_.extract(cursor)) size_bytes_ -= BytesOf(node.mapped());
}

}  // namespace hitd::daemon
