#include "client/cli/transfer/tables/header_signs.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace hitd {
namespace {

constexpr auto kKeyWords = std::to_array<std::string_view>(
    {"key",      "id",      "counter", "name",     "path",    "url",      "uri",   "page",
     "endpoint", "route",   "slug",    "title",    "user",    "username", "email", "ip",
     "host",     "domain",  "file",    "filename", "item",    "product",  "sku",   "code",
     "event",    "metric",  "label",   "tag",      "keyword", "term",     "query", "category",
     "type",     "country", "city",    "date",     "day"});

constexpr auto kCountWords = std::to_array<std::string_view>(
    {"count",     "cnt",      "total",       "sum",        "num",      "number",   "amount",
     "qty",       "quantity", "score",       "points",     "votes",    "likes",    "plays",
     "hits",      "views",    "pageviews",   "visits",     "visitors", "sessions", "clicks",
     "downloads", "requests", "impressions", "freq",       "orders",   "sales",    "frequency",
     "anzahl",    "nombre",   "cantidad",    "Количество", "次数",     "数量"});

constexpr int64_t kFirstYear = 1990;
constexpr int64_t kLastYear = 2099;

enum class Spelling { kCapitalized, kLowercase, kForeign, kNotWords };

Spelling SpellingOf(std::string_view cell) {
  const auto is_in_words = [](unsigned char c) {
    return absl::ascii_isalpha(c) || c > 0x7f || c == ' ' || c == '_' || c == '-';
  };
  if (cell.empty() || !std::ranges::all_of(cell, is_in_words)) return Spelling::kNotWords;
  if (absl::ascii_isupper(cell[0])) return Spelling::kCapitalized;
  return IsAscii(cell.substr(0, 1)) ? Spelling::kLowercase : Spelling::kForeign;
}

std::vector<std::string> WordsOf(std::string_view cell) {
  return absl::StrSplit(absl::AsciiStrToLower(std::string(cell)), absl::ByAnyChar(" _-()"));
}

bool IsNameOfCounts(std::string_view cell) {
  const bool is_sql_call = cell.find('(') < cell.find(' ');
  return is_sql_call || std::ranges::any_of(WordsOf(cell), [](const std::string& word) {
           return std::ranges::count(kCountWords, word) > 0;
         });
}

// What sets the cell above some keys apart from them.
struct KeySigns {
  KeySigns(std::string_view cell, std::span<const SampleRow> below, size_t column)
      : is_named(IsNameOfKeys(cell)),
        is_spelled_apart(SpellingOf(cell) != Spelling::kNotWords && !below.empty()) {
    for (const SampleRow& row : below) {
      is_named &= !IsNameOfKeys(row.cell(column));
      is_spelled_apart &= SpellingOf(row.cell(column)) != SpellingOf(cell);
    }
  }

  bool is_named;
  bool is_spelled_apart;
};

}  // namespace

bool IsNameOfKeys(std::string_view cell) {
  return SpellingOf(cell) != Spelling::kNotWords &&
         std::ranges::count(kKeyWords, WordsOf(cell).back()) > 0;
}

absl::Status CheckIsHeader(const SampleRow& row, std::span<const SampleRow> below,
                           const Layout& layout) {
  const std::string_view key = row.cell(layout.key_column);
  const std::string_view count = row.cell(layout.count_column);
  const KeySigns signs(key, below, layout.key_column);
  if (IsNameOfCounts(count) || signs.is_named ||
      (signs.is_spelled_apart && SpellingOf(key) == SpellingOf(count))) {
    return absl::OkStatus();
  }
  return LineError(row.line, fmt::format("the count {} of {} is not a number; if this line is the "
                                         "header, say --skip-lines {}",
                                         Quoted(count), Quoted(key), layout.lines_above_rows));
}

absl::Status CheckIsNoHeader(const SampleRow& row, std::span<const SampleRow> below,
                             const Layout& layout) {
  const std::string_view key = row.cell(layout.key_column);
  const int64_t count = ParsePlainInteger(row.cell(layout.count_column)).value_or(0);
  const KeySigns signs(key, below, layout.key_column);
  const bool is_year = count >= kFirstYear && count <= kLastYear;
  if (int{is_year} + int{signs.is_named} + int{signs.is_spelled_apart} < 2) return absl::OkStatus();
  return LineError(row.line, fmt::format("{} may be a counter or the name of a column; say "
                                         "--no-header, or --skip-lines {} if this is the header",
                                         Quoted(key), row.line));
}

}  // namespace hitd
