// Comparing names would miss the cache at every step. So each entry is read once for each seven
// bytes of its name, and the sorting is done on those bytes as numbers.

#include "storage/fold/sorted_entries.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace hitd {
namespace {

constexpr size_t kDigitBytes = 7;

// Seven bytes from `depth` on, then how many of them the name has: "a" comes before "a\0".
uint64_t Digit(std::string_view name, size_t depth) {
  const size_t size = std::min(name.size() - depth, kDigitBytes);
  uint64_t bytes = 0;
  std::memcpy(&bytes, name.data() + depth, size);
  return __builtin_bswap64(bytes) | size;
}

struct Group {
  std::span<SortedEntry> entries;  // They agree on their space and their first `depth` bytes.
  size_t depth;
};

// Sorts by `scratch`, and leaves the ties to be told apart at `depth`.
void Split(std::span<SortedEntry> entries, size_t depth, std::vector<Group>& ties) {
  if (!std::ranges::is_sorted(entries, {}, &SortedEntry::scratch)) {
    std::ranges::sort(entries, {}, &SortedEntry::scratch);
  }
  for (size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
    while (end < entries.size() && entries[end].scratch == entries[begin].scratch) ++end;
    if (end - begin > 1) ties.push_back({entries.subspan(begin, end - begin), depth});
  }
}

}  // namespace

std::vector<SortedEntry> SortEntries(const MemoryTable& table) {
  std::vector<SortedEntry> entries;
  entries.reserve(table.size());
  table.ForEach([&](const Entry& entry) { entries.push_back({entry.space, &entry}); });

  std::vector<Group> ties;
  Split(entries, 0, ties);
  while (!ties.empty()) {
    const Group group = ties.back();
    ties.pop_back();
    for (SortedEntry& item : group.entries) item.scratch = Digit(item.entry->name(), group.depth);
    Split(group.entries, group.depth + kDigitBytes, ties);
  }
  return entries;
}

}  // namespace hitd
