#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/terminal/text.h"

namespace hitd {

// Rows of cells in aligned columns. A cell may hold any bytes.
class Table {
 public:
  enum class Align { kLeft, kRight };

  explicit Table(std::vector<Align> columns);

  // Takes one cell for each column. A heading is a row like any other.
  void AddRow(std::vector<std::string> cells);

  // Shortens the first column, and no other, to bring the lines within `max_columns`.
  std::string Render(std::optional<size_t> max_columns = std::nullopt) const;

  // The same, a row at a time and without newlines.
  std::vector<std::string> Lines(std::optional<size_t> max_columns,
                                 std::string_view ellipsis = Ellipsis()) const;

 private:
  std::vector<size_t> Widths(std::optional<size_t> max_columns) const;

  std::vector<Align> columns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace hitd
