#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace hitd {

// How a field protects its special characters.
enum class Dialect {
  kSpreadsheet,  // In quotes. Spaces around a field are padding.
  kMysql,        // Behind a backslash. Quotes and spaces are text.
};

// What the user says about a CSV or TSV file. The rest is found out from the file.
struct TableOptions {
  std::optional<char> delimiter;
  std::optional<Dialect> dialect;
  int64_t skipped_lines = 0;
  bool has_no_header = false;
  std::string key_column;  // A name, or a number from 1.
  std::string count_column;
  std::optional<char> thousands_separator;
  std::optional<bool> skips_total_row;
};

}  // namespace hitd
