#include "tools/admin/wording.h"

#include <array>

#include <absl/strings/str_replace.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include "client/terminal/text.h"
#include "storage/history/series.h"

namespace hitd::admin {
namespace {

std::string DescribeFrames(const LogGap& gap) {
  if (!gap.last_sequence) return fmt::format("any frames from {} on", gap.first_sequence);
  if (gap.last_sequence == gap.first_sequence) return fmt::format("frame {}", gap.first_sequence);
  return fmt::format("frames {} to {}", gap.first_sequence, *gap.last_sequence);
}

}  // namespace

std::string FormatTime(int64_t unix_ms) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromUnixMillis(unix_ms),
                          absl::UTCTimeZone());
}

std::string Quoted(std::string_view bytes) {
  const std::string escaped =
      absl::StrReplaceAll({bytes.data(), bytes.size()}, {{"\\", "\\\\"}, {"\"", "\\\""}});
  return '"' + Printable(escaped) + '"';
}

std::string DescribeKey(Space space, std::string_view name) {
  if (space >= kDatabaseCount) return fmt::format("{} {}", OwnKeyName(space), Quoted(name));
  return fmt::format("db{} {}", space, Quoted(name));
}

std::string_view ActionOf(const Record& record) {
  constexpr std::array<std::string_view, 6> kByType = {"set",    "add",   "census",
                                                       "splice", "flush", "history"};
  if (record.type == RecordType::kSet && !record.value.exists()) return "delete";
  return kByType[static_cast<size_t>(record.type)];
}

size_t BucketCount(const Record& record) {
  PerUnit<Series> history;
  GetHistory(record.history, history);
  return history[kMinutes].size() + history[kHours].size() + history[kDays].size();
}

std::string DescribeGap(const LogGap& gap) {
  std::string text = DescribeFrames(gap);
  if (gap.after_ms && gap.before_ms) {
    return fmt::format("{}, written between {} and {}", text, FormatTime(*gap.after_ms),
                       FormatTime(*gap.before_ms));
  }
  if (gap.after_ms) text += ", written after " + FormatTime(*gap.after_ms);
  if (gap.before_ms) text += ", written before " + FormatTime(*gap.before_ms);
  return text;
}

}  // namespace hitd::admin
