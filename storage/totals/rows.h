#pragma once

// The rows in RocksDB. A key's row is its space's byte and its name, and holds its encoded value.
// One more row holds the state.

#include <string>
#include <string_view>

#include "storage/files/file_system.h"
#include "storage/log/format.h"
#include "storage/value.h"

namespace hitd {

// Sorts after every key's row.
inline constexpr std::string_view kStateRow = "\xffstate";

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

// Written in the same atomic step as the rows that it describes.
struct TotalsState {
  std::string Encode() const;
  // `where` is for the error.
  static absl::StatusOr<TotalsState> Decode(std::string_view bytes, const Path& where);

  StoreId store_id{};
  LogPosition position;  // The rows hold every change before it, and none after.
  Censuses censuses;
};

}  // namespace hitd
