#pragma once

// The rows in RocksDB. A key's row is its space's byte and its name, and holds its encoded value.
// One row holds the state, and the blocks of history come after it.

#include <string>
#include <string_view>

#include "storage/files/file_system.h"
#include "storage/history/catalog.h"
#include "storage/log/format.h"
#include "storage/value.h"

namespace hitd {

inline constexpr std::string_view kEndOfKeys = "\xff";
inline constexpr std::string_view kStateRow = "\xffstate";
// History cannot be read without the state, so a repair finds a copy in another block.
inline constexpr std::string_view kSpareStateRow = "\xffspare";

inline std::string RowOf(Space space, std::string_view name) {
  return std::string(1, static_cast<char>(space)).append(name);
}
// The first row after all that start with `prefix`, which starts with a space's byte.
inline std::string RowAfterPrefix(std::string prefix) {
  while (prefix.back() == '\xff') prefix.pop_back();
  prefix.back() = static_cast<char>(static_cast<uint8_t>(prefix.back()) + 1);
  return prefix;
}
inline Key KeyOfRow(std::string_view row) { return {static_cast<Space>(row[0]), row.substr(1)}; }

// Newer runs come first. So a fold's file, which starts among the keys, ends before the old
// history, and RocksDB need not rewrite that to merge it.
inline constexpr std::string_view kBlockRowPrefix = "\xfft";
inline constexpr std::string_view kEndOfRows = "\xffu";
inline constexpr size_t kBlockRowHeadBytes = kBlockRowPrefix.size() + sizeof(uint64_t);

// No name in the block comes after `last_name`, and every name in the next does.
inline std::string RowOfBlock(uint64_t run_id, std::string_view last_name) {
  std::string row(kBlockRowHeadBytes, '\0');
  PutFixed(PutBytes(row.data(), kBlockRowPrefix), __builtin_bswap64(~run_id));
  return row.append(last_name);
}
inline std::string RowAfterRun(uint64_t run_id) { return RowOfBlock(run_id - 1, ""); }
inline bool IsBlockRow(std::string_view row) {
  return row.starts_with(kBlockRowPrefix) && row.size() >= kBlockRowHeadBytes;
}
inline uint64_t RunOfBlock(std::string_view row) {
  return ~__builtin_bswap64(GetFixed<uint64_t>(row.data() + kBlockRowPrefix.size()));
}
inline std::string_view LastNameOfBlock(std::string_view row) {
  return row.substr(kBlockRowHeadBytes);
}

// Written in the same atomic step as the rows that it describes.
struct TotalsState {
  std::string Encode() const;
  // `where` is for the error. Zeros may follow the state.
  static absl::StatusOr<TotalsState> Decode(std::string_view bytes, const Path& where);

  StoreId store_id{};
  LogPosition position;  // The rows hold every change before it, and none after.
  Censuses censuses;
  Catalog history;
  uint64_t commit_count = 0;
};

}  // namespace hitd
