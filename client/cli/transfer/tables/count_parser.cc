#include "client/cli/transfer/tables/count_parser.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>

#include "client/cli/transfer/row.h"

namespace hitd {
namespace {

constexpr size_t kMaxCellBytes = 128;
constexpr size_t kGroupDigits = 3;

char OtherMark(char mark) { return mark == ',' ? '.' : ','; }

struct Number {
  bool negative = false;
  std::string text;  // With a space for any grouping mark but the comma and the point.
};

Number Normalized(std::string_view cell) {
  // A leading apostrophe, and ="5", keep a spreadsheet from rounding.
  if (cell.starts_with('\'')) cell.remove_prefix(1);
  if (cell.size() > 3 && cell.starts_with("=\"") && cell.ends_with('"')) {
    cell = cell.substr(2, cell.size() - 3);
  }
  std::string text = absl::StrReplaceAll(
      std::string(cell),
      {{"\u00a0", " "}, {"\u202f", " "}, {"\u2009", " "}, {"'", " "}, {"’", " "}, {"\u2212", "-"}});
  absl::StripAsciiWhitespace(&text);
  if (text.starts_with('(') && text.ends_with(')')) return {true, text.substr(1, text.size() - 2)};
  if (text.starts_with('-') || text.starts_with('+')) return {text[0] == '-', text.substr(1)};
  return {false, text};
}

// 1,234,567 or India's 12,34,567, with one mark throughout.
bool IsWellGrouped(std::string_view whole) {
  const size_t first = whole.find_first_of(" ,.");
  if (first == std::string_view::npos) return !whole.empty();
  if (first == 0 || first > kGroupDigits || whole[0] == '0') return false;
  const char mark = whole[first];
  for (size_t at = first, next = 0; at != std::string_view::npos; at = next) {
    next = whole.find_first_of(" ,.", at + 1);
    const size_t digits = std::min(next, whole.size()) - at - 1;
    const bool is_indian = digits == 2 && next != std::string_view::npos && mark == ',';
    if (whole[at] != mark || (digits != kGroupDigits && !is_indian)) return false;
  }
  return true;
}

}  // namespace

bool LooksNumeric(std::string_view cell) {
  if (cell.size() > kMaxCellBytes) return false;
  const std::string text = Normalized(cell).text;
  const size_t end = text.find_first_not_of("0123456789 ,.");
  if (text.empty() || !absl::ascii_isdigit(text[0])) return false;
  return end == std::string_view::npos ||
         (absl::ascii_tolower(text[end]) == 'e' && end + 1 < text.size() &&
          text.find_first_not_of("+-0123456789", end + 1) == std::string_view::npos);
}

CountParser::CountParser(char delimiter, std::optional<char> thousands_separator)
    : thousands_separator_(thousands_separator) {
  // Semicolons are the sign of a locale whose comma starts a fraction.
  MarkOf(',').usually_groups = delimiter != ';';
}

absl::StatusOr<int64_t> CountParser::Parse(std::string_view cell, uint64_t line) {
  if (const std::optional<int64_t> plain = ParsePlainInteger(cell)) return *plain;
  const auto refuse = [&](std::string_view cause) {
    return LineError(line, fmt::format("the count {} {}", Quoted(cell), cause));
  };
  if (!LooksNumeric(cell)) return refuse("is not a number");
  const auto [negative, text] = Normalized(cell);
  if (text.find_first_of("eE") != std::string_view::npos) {
    return refuse(
        "is in scientific notation, which drops digits; format the column as a number and save it "
        "again");
  }
  const size_t fraction = FindFraction(text, cell, line);
  std::string whole = text.substr(0, fraction);
  if (fraction != std::string_view::npos &&
      text.find_first_not_of('0', fraction + 1) != std::string_view::npos) {
    return refuse("is not a whole number");
  }
  if (!IsWellGrouped(whole)) return refuse("has its digits in odd groups");
  std::erase_if(whole, [](char c) { return !absl::ascii_isdigit(c); });
  int64_t count = 0;
  if (!absl::SimpleAtoi(negative ? "-" + whole : whole, &count)) {
    return refuse("does not fit a signed 64-bit counter");
  }
  return count;
}

size_t CountParser::FindFraction(std::string_view number, std::string_view cell, uint64_t line) {
  if (thousands_separator_) return number.find(OtherMark(*thousands_separator_));
  const size_t last = number.find_last_of(",.");
  if (last == std::string_view::npos) return std::string_view::npos;
  const char mark = number[last];
  if (!IsWellGrouped(number)) {
    MarkOf(mark).starts_fraction = true;
    MarkOf(OtherMark(mark)).groups = true;
    return last;
  }
  if (number.find(mark) != last) {
    MarkOf(mark).groups = true;
  } else if (MarkOf(mark).first_doubt.ok()) {
    MarkOf(mark).first_doubt = LineError(
        line, fmt::format("in the count {}, '{}' may mark thousands or decimals; say what marks "
                          "thousands with --thousands point or --thousands comma",
                          Quoted(cell), mark));
  }
  return std::string_view::npos;
}

absl::Status CountParser::Finish() const {
  for (size_t i = 0; i < marks_.size(); ++i) {
    const Mark& mark = marks_[i];
    const bool groups = mark.groups || (mark.usually_groups && !marks_[1 - i].groups);
    if (!mark.first_doubt.ok() && (!groups || mark.starts_fraction)) return mark.first_doubt;
  }
  return absl::OkStatus();
}

}  // namespace hitd
