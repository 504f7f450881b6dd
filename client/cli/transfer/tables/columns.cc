#include "client/cli/transfer/tables/columns.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "client/cli/transfer/csv_format.h"
#include "client/cli/transfer/tables/header_signs.h"

namespace hitd {
namespace {

using Columns = std::vector<size_t>;
using Names = std::span<const std::string_view>;

constexpr auto kCountNames =
    std::to_array<std::string_view>({"count", "counts", "total", "hits", "value", "views", "visits",
                                     "clicks", "downloads", "cnt", "n", "sum"});
constexpr auto kSureKeyNames = std::to_array<std::string_view>({"key"});
constexpr auto kLikelyKeyNames =
    std::to_array<std::string_view>({"counter", "name", "path", "url", "page", "endpoint"});

// COUNT(*) and SUM(hits) go by their function's name.
std::string NameOf(const SampleRow& header, size_t column) {
  const std::string_view cell = header.cell(column);
  return absl::AsciiStrToLower(std::string(WithoutPadding(cell.substr(0, cell.find('(')))));
}

template <typename Predicate>
Columns Where(Columns columns, Predicate keep) {
  std::erase_if(columns, [&keep](size_t column) { return !keep(column); });
  return columns;
}

Columns AllOf(size_t width) {
  Columns columns;
  while (columns.size() < width) columns.push_back(columns.size());
  return columns;
}

Columns Named(const SampleRow* header, const Columns& among, Names names) {
  return Where(among, [&](size_t column) {
    return header != nullptr && std::ranges::count(names, NameOf(*header, column)) > 0;
  });
}

// A spreadsheet's user may have made "Expires At" of expires_at.
std::string Simplified(std::string_view title) {
  std::string text = absl::AsciiStrToLower(std::string(title));
  std::ranges::replace(text, ' ', '_');
  return text;
}

Columns Titled(const SampleRow& header, const std::string& title) {
  return Where(AllOf(header.width()), [&](size_t column) {
    return !title.empty() && Simplified(header.cell(column)) == Simplified(title);
  });
}

std::optional<size_t> FirstSingle(std::initializer_list<Columns> choices) {
  for (const Columns& choice : choices) {
    if (choice.size() == 1) return choice.front();
  }
  return std::nullopt;
}

class Chooser {
 public:
  Chooser(const SampleRow* header, std::span<const SampleRow> rows)
      : header_(header), rows_(rows), first_(header != nullptr ? *header : rows.front()) {
    for (size_t column = 0; column < first_.width(); ++column) {
      const auto fills = [column](const SampleRow& row) { return !row.cell(column).empty(); };
      if (fills(first_) || std::ranges::any_of(rows, fills)) used_.push_back(column);
    }
  }

  // Nothing if the user has not said.
  absl::StatusOr<std::optional<size_t>> Given(const char* option, const std::string& word) const {
    if (word.empty()) return std::nullopt;
    const std::optional<int64_t> number = ParsePlainInteger(word);
    if (number && *number >= 1 && std::cmp_less_equal(*number, first_.width())) return *number - 1;
    if (header_ != nullptr && !number) {
      if (const auto column = FirstSingle({Titled(*header_, word)})) return column;
    }
    return LineError(first_.line, fmt::format("{} {} is not one of the columns, which are {}",
                                              option, Quoted(word), Listing()));
  }

  std::optional<size_t> Count(std::optional<size_t> key) const {
    const Columns free = Where(used_, [key](size_t column) { return column != key; });
    const Columns numeric = Where(free, [this](size_t column) { return IsNumeric(column); });
    if (!key && free.size() == 2) {
      key = FirstSingle({Named(header_, free, kSureKeyNames),
                         numeric.size() == 2 ? NamedLikeKeys(free) : Columns{}});
      if (!key && MayBeEitherWayRound(free, numeric)) return std::nullopt;
    }
    const Columns last = used_.size() == 2 ? Columns{used_[key == used_[1] ? 0 : 1]} : Columns{};
    return FirstSingle({Named(header_, numeric, kCountNames), Named(header_, free, kCountNames),
                        key ? last : Columns{}, numeric, last});
  }

  std::optional<size_t> Key(size_t count) const {
    const Columns free = Where(used_, [count](size_t column) { return column != count; });
    return FirstSingle(
        {free, Named(header_, free, kSureKeyNames), Named(header_, free, kLikelyKeyNames)});
  }

  absl::Status Doubt(const char* what) const {
    return LineError(first_.line,
                     fmt::format("cannot tell which column has the {0}s: {1}; give its {2} with "
                                 "--{0}-column",
                                 what, Listing(), header_ != nullptr ? "name" : "number"));
  }

  size_t width() const { return first_.width(); }

 private:
  bool IsNumeric(size_t column) const {
    const auto counts = [column](const SampleRow& row) { return LooksLikeCount(row.cell(column)); };
    return 2 * static_cast<size_t>(std::ranges::count_if(rows_, counts)) > rows_.size();
  }

  Columns NamedLikeKeys(const Columns& among) const {
    return Where(among, [this](size_t column) {
      return header_ != nullptr && IsNameOfKeys(header_->cell(column));
    });
  }

  // Numbers on the left may be keys: beside counts that are mostly faulty, or under the name
  // `value`.
  bool MayBeEitherWayRound(const Columns& pair, const Columns& numeric) const {
    const Columns named = Named(header_, pair, kCountNames);
    const Columns left = {pair[0]};
    if (named == left) return numeric == pair && NameOf(*header_, pair[0]) == "value";
    const auto counts = [&pair](const SampleRow& row) { return LooksLikeCount(row.cell(pair[1])); };
    return named.empty() && numeric == left && std::ranges::any_of(rows_, counts);
  }

  std::string Listing() const {
    constexpr size_t kMaxListed = 12;
    std::vector<std::string> items;
    for (const size_t column : std::span(used_).first(std::min(used_.size(), kMaxListed))) {
      items.push_back(fmt::format("{} {}", column + 1, Quoted(first_.cell(column))));
    }
    return fmt::format("{}{}", fmt::join(items, ", "), used_.size() > kMaxListed ? ", ..." : "");
  }

  const SampleRow* header_;
  const std::span<const SampleRow> rows_;
  const SampleRow& first_;
  Columns used_;
};

}  // namespace

bool NamesColumns(const SampleRow& row, const TableOptions& options) {
  if (row.filled_cells() < 2) return false;
  for (const std::string& word : {options.key_column, options.count_column}) {
    if (!ParsePlainInteger(word) && !Titled(row, word).empty()) return true;
  }
  return !row.has_number() && !Named(&row, AllOf(row.width()), kCountNames).empty();
}

bool NamesCountsOf(const SampleRow& row, const SampleRow& data) {
  return std::ranges::any_of(Named(&row, AllOf(row.width()), kCountNames),
                             [&data](size_t column) { return LooksLikeCount(data.cell(column)); });
}

bool IsExportHeader(const SampleRow& row) {
  return std::ranges::all_of(kCsvColumns,
                             [&row](const char* name) { return Titled(row, name).size() == 1; });
}

absl::Status ChooseColumns(const SampleRow* header, std::span<const SampleRow> rows,
                           const TableOptions& options, Layout& layout) {
  const Chooser chooser(header, rows);
  auto key = chooser.Given("--key-column", options.key_column);
  if (!key.ok()) return key.status();
  auto count = chooser.Given("--count-column", options.count_column);
  if (!count.ok()) return count.status();
  const std::optional<size_t> count_column = *count ? *count : chooser.Count(*key);
  if (!count_column) return chooser.Doubt("count");
  const std::optional<size_t> key_column = *key ? *key : chooser.Key(*count_column);
  if (!key_column || key_column == count_column) return chooser.Doubt("key");
  layout.key_column = *key_column;
  layout.count_column = *count_column;
  layout.columns = chooser.width();
  if (header != nullptr && IsExportHeader(*header)) {
    layout.expiry_column = Titled(*header, kCsvColumns.back()).front();
  }
  return absl::OkStatus();
}

}  // namespace hitd
