#pragma once

// Taking in keys from elsewhere. That is no increment, so it records no history of its own.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "storage/history/series.h"
#include "storage/live/keyspace.h"

namespace hitd {

enum class ImportMode { kNew, kReplace, kAdd };

struct ImportedRow {
  Value value;               // Absent for a row that has only history.
  std::string_view history;  // From PutHistory(). If it is empty, the key's stays.
};

struct ImportConflict {
  enum class Cause { kOtherValue, kNotACounter, kOverflow, kOverQuota };

  Cause cause;
  size_t row = 0;
};

// Applies every row, or none. A key may repeat.
std::optional<ImportConflict> Import(Keyspace& keyspace, ImportMode mode, std::span<const Key> keys,
                                     std::span<const ImportedRow> rows);

// Deletes the key and its history. Returns whether the key existed.
bool Forget(Keyspace& keyspace, const Key& key);

}  // namespace hitd
