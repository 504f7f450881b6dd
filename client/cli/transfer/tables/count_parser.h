#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hitd {

// Whether a cell is meant as a number, even one that CountParser refuses.
bool LooksNumeric(std::string_view cell);

// Reads the counts of one file, as any locale writes them. 1.234 may be a thousand or a fraction:
// it is read as 1234, and Finish fails unless some other count has shown that to be right.
class CountParser {
 public:
  // Either argument may tell what a comma and a point mean.
  CountParser(char delimiter, std::optional<char> thousands_separator);

  absl::StatusOr<int64_t> Parse(std::string_view cell, uint64_t line);

  absl::Status Finish() const;

 private:
  // What is known of the comma, or of the point.
  struct Mark {
    bool groups = false;
    bool starts_fraction = false;
    bool usually_groups = false;
    absl::Status first_doubt;
  };

  Mark& MarkOf(char mark) { return marks_[mark == ',' ? 0 : 1]; }

  // Where the fraction starts, or npos.
  size_t FindFraction(std::string_view number, std::string_view cell, uint64_t line);

  const std::optional<char> thousands_separator_;
  std::array<Mark, 2> marks_;
};

}  // namespace hitd
