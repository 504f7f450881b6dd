#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace hitd::fleet {

// Reads a row's cells in order. The query selects integers, and text as hex(text).
class Row {
 public:
  // Any integer column fits: a negative number is kept in two's complement.
  using Cell = std::variant<uint64_t, std::string>;

  Row() = default;
  explicit Row(std::vector<Cell> cells) : cells_(std::move(cells)) {}

  uint64_t Unsigned() { return std::get<uint64_t>(cells_.at(next_++)); }
  int64_t Signed() { return static_cast<int64_t>(Unsigned()); }
  std::string Bytes() { return std::move(std::get<std::string>(cells_.at(next_++))); }

 private:
  std::vector<Cell> cells_;
  size_t next_ = 0;
};

struct Result {
  std::vector<Row> rows;
  Row totals;                     // After WITH TOTALS, if there are rows.
  int64_t rows_before_limit = 0;  // Exact after ORDER BY.
};

// Takes FORMAT JSONCompact. A reply that is cut short, or ends in an error, is a failure.
absl::StatusOr<Result> ParseResult(const std::string& reply);

}  // namespace hitd::fleet
