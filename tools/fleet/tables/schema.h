// The fleet's tables. A row belongs to one origin (one hitd store) and holds an absolute value
// under the stamp of the shipment that sent it. The highest stamp wins, and a row counts only if
// its stamp is at least its origin's floor: the stamp of the last full shipment that was confirmed.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tools/fleet/tables/units.h"

namespace hitd::fleet {

// With these, one unit has fewer than the 100 partitions that an insert may reach, and fewer than
// the 100,000 buckets that hitd lists at once.
inline constexpr PerUnit<int64_t> kPartitionDays = {{1, 32, 366}};
inline constexpr PerUnit<int64_t> kMaxKeepDays = {{62, 2928, 7320}};

// In order, for one server. `cluster` is a plain name, or empty if the server stands alone.
std::vector<std::string> SchemaStatements(const std::string& database, const std::string& cluster);

// The part of a table that one server holds.
std::string LocalTable(std::string_view table, const std::string& cluster);

// Whether all buckets in a partition of the history table start before their unit's time.
bool IsPartitionBefore(int64_t partition, const UnitTimes& times);

}  // namespace hitd::fleet
