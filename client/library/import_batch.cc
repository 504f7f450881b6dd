#include <charconv>
#include <utility>

#include "client/library/request.h"
#include "hitd/import.h"
#include "hitd/request_budget.h"

namespace hitd {
inline namespace api {
namespace {

using wire::AppendArgument;

constexpr size_t kPlainArguments = 2;
constexpr size_t kDetailedArguments = 6;
// The framing of a row's arguments, with its longest numbers.
constexpr size_t kRowOverheadBytes = 128;
constexpr std::string_view kDefaultDetails = "$5\r\nvalue\r\n$1\r\n0\r\n$1\r\n0\r\n$0\r\n\r\n";
// For the command, its mode, the job and the position, inside HIT.ONCE.
constexpr size_t kHeadArguments = 7;
constexpr size_t kHeadBytes = RequestBudget::kMaxKeyBytes + kRowOverheadBytes;

// Undoes AppendArgument.
std::string_view TakeArgument(std::string_view& arguments) {
  const size_t start = arguments.find('\n') + 1;
  size_t size = 0;
  std::from_chars(arguments.data() + 1, arguments.data() + start, size);
  const std::string_view argument = arguments.substr(start, size);
  arguments.remove_prefix(start + size + 2);
  return argument;
}

}  // namespace

bool ImportBatch::Add(std::string_view key, std::string_view value) {
  if (detailed_) return Add(key, value, Details());
  if (!HasRoom(kPlainArguments, key.size() + value.size())) return false;
  AppendArgument(arguments_, key);
  AppendArgument(arguments_, value);
  ++rows_;
  return true;
}

bool ImportBatch::Add(std::string_view key, int64_t total) {
  return Add(key, wire::Digits(total).view());
}

bool ImportBatch::Add(const KeyRow& row) {
  using Type = KeyContent::Type;
  const wire::Digits total(row.content.total);
  const std::string_view value =
      row.content.type == Type::kCounter ? total.view() : std::string_view(row.content.bytes);
  const bool has_value = row.content.type == Type::kCounter || row.content.type == Type::kBytes;
  if (has_value && row.expires_at_ms == 0 && row.flags == 0 && row.history.empty()) {
    return Add(row.key, value);
  }
  return Add(row.key, value,
             {has_value, row.expires_at_ms, row.flags, FormatBucketCounts(row.history)});
}

void ImportBatch::Clear() {
  arguments_.clear();
  rows_ = 0;
  detailed_ = false;
}

bool ImportBatch::Add(std::string_view key, std::string_view value, const Details& details) {
  const size_t growth = detailed_ ? 0 : rows_ * kDefaultDetails.size();
  if (!HasRoom(kDetailedArguments, growth + key.size() + value.size() + details.history.size())) {
    return false;
  }
  if (!detailed_) SwitchToDetailed();
  AppendDetailed(key, value, details);
  ++rows_;
  return true;
}

bool ImportBatch::HasRoom(size_t arguments_per_row, size_t more_bytes) const {
  if (empty()) return true;
  return kHeadArguments + (rows_ + 1) * arguments_per_row <= RequestBudget::kMaxArguments &&
         kHeadBytes + arguments_.size() + more_bytes + kRowOverheadBytes <=
             RequestBudget::kMaxBytes;
}

void ImportBatch::AppendDetailed(std::string_view key, std::string_view value,
                                 const Details& details) {
  AppendArgument(arguments_, key);
  AppendArgument(arguments_, details.has_value ? "value" : "none");
  AppendArgument(arguments_, details.has_value ? value : "");
  AppendArgument(arguments_, wire::Digits(details.expires_at_ms).view());
  AppendArgument(arguments_, wire::Digits(details.flags).view());
  AppendArgument(arguments_, details.history);
}

void ImportBatch::SwitchToDetailed() {
  const std::string plain = std::exchange(arguments_, {});
  for (std::string_view rest = plain; !rest.empty();) {
    const std::string_view key = TakeArgument(rest);
    AppendDetailed(key, TakeArgument(rest), Details());
  }
  detailed_ = true;
}

}  // namespace api
}  // namespace hitd
