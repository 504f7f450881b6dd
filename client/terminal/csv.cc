#include "client/terminal/csv.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <array>

#include "client/terminal/quantities.h"

namespace hitd {
namespace {

constexpr char kGuard = '\'';
constexpr int64_t kLargestExactInSpreadsheet = 999'999'999'999'999;

// These start a formula, an error value, or a number such as .5, (7) or $3.
constexpr std::string_view kSpecialFirstBytes = "=+-@#%$(.,'";

// In UTF-8: a no-break space, currency signs, a minus sign, a byte order mark, and the full-width
// forms of the bytes above and of digits.
constexpr auto kSpecialStarts = std::to_array<std::string_view>(
    {"\u00a0", "£", "¥", "\xe2\x82", "\u2212", "\ufeff", "\xef\xbc"});

constexpr auto kMonths =
    std::to_array<const char*>({"january", "february", "march", "april", "may", "june", "july",
                                "august", "september", "october", "november", "december"});

// TRUE, or a month and then a number: Mar-1, SEPT2, "May 5, 2027".
bool IsSpecialWord(std::string_view text) {
  const size_t letters = std::ranges::find_if_not(text, absl::ascii_isalpha) - text.begin();
  if (letters < 3) return false;
  const absl::string_view word(text.data(), letters);
  const size_t next = text.find_first_not_of(" -/.,", letters);
  if (next == std::string_view::npos) {
    return absl::EqualsIgnoreCase(word, "true") || absl::EqualsIgnoreCase(word, "false");
  }
  return absl::ascii_isdigit(text[next]) && std::ranges::any_of(kMonths, [word](const char* month) {
           return absl::StartsWithIgnoreCase(month, word);
         });
}

bool NeedsGuard(std::string_view text) {
  if (text.empty()) return false;
  const auto first = static_cast<unsigned char>(text.front());
  if (absl::ascii_isalpha(first)) return IsSpecialWord(text);
  if (first > 0x7f) {
    return std::ranges::any_of(kSpecialStarts,
                               [text](std::string_view start) { return text.starts_with(start); });
  }
  // A spreadsheet may skip leading blanks and control characters, and then read what follows.
  return first <= ' ' || absl::ascii_isdigit(first) ||
         kSpecialFirstBytes.find(text.front()) != std::string_view::npos;
}

// Spreadsheets also split at semicolons and tabs, and readers may trim spaces.
bool NeedsQuotes(std::string_view text) {
  return text.empty() || std::ranges::any_of(text, [](unsigned char byte) {
           return byte <= ' ' || byte == '"' || byte == ',' || byte == ';';
         });
}

}  // namespace

void AppendCsvText(std::string& line, std::string_view text) {
  const bool quoted = NeedsQuotes(text);
  if (quoted) line += '"';
  if (NeedsGuard(text)) line += kGuard;
  for (size_t quote = 0; (quote = text.find('"')) != std::string_view::npos;) {
    line.append(text.substr(0, quote + 1)) += '"';
    text.remove_prefix(quote + 1);
  }
  line += text;
  if (quoted) line += '"';
}

void AppendCsvCount(std::string& line, absl::int128 count) {
  if (count > kLargestExactInSpreadsheet || count < -kLargestExactInSpreadsheet) line += kGuard;
  line += PlainDigits(count);
}

std::string_view WithoutCsvGuard(std::string_view field) {
  return field.starts_with(kGuard) && NeedsGuard(field.substr(1)) ? field.substr(1) : field;
}

}  // namespace hitd
