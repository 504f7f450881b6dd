#include "client/cli/views/period.h"

#include <fmt/core.h>

namespace hitd {
namespace {

// Nobody expects `--since 1h` to be cut to the second.
constexpr int64_t kUnremarkableWideningSeconds = 60;

std::string MinuteText(int64_t time, const LocalClock& clock) {
  return clock.Text(clock.IsRepeated(time) ? "%Y-%m-%d %H:%M %Z" : "%Y-%m-%d %H:%M", time);
}

}  // namespace

std::vector<std::string> RangePhrases(TimeSpan range, const LocalClock& clock) {
  std::vector<std::string> phrases = {
      MinuteText(range.from, clock),
      "to " + (range.to > clock.now ? "now" : MinuteText(range.to, clock))};
  if (clock.IsForeignAt(range.from) || clock.IsForeignAt(range.to)) {
    const bool has_name = clock.zone_name != "localtime";
    phrases.push_back(fmt::format("({})", has_name ? clock.zone_name : clock.Text("%Z", range.to)));
  }
  return phrases;
}

std::string Caveat(const std::optional<CoveredPeriod>& period) {
  if (!period) return "";
  const auto& [asked, used, clock] = *period;
  if (!used) return "That period is unknown: history is not kept so long.";
  if (used->from > asked.from) {
    return fmt::format("The time before {} is unknown and left out: history is not kept so long.",
                       MinuteText(used->from, clock));
  }
  const bool ends_later =
      asked.to <= clock.now && used->to - asked.to >= kUnremarkableWideningSeconds;
  if (asked.from - used->from < kUnremarkableWideningSeconds && !ends_later) return "";
  const std::vector<std::string> phrases = RangePhrases(*used, clock);
  return fmt::format("Widened to {} {}: finer history is not kept so long.", phrases[0],
                     phrases[1]);
}

void AppendPeriod(JsonObject& object, const std::optional<CoveredPeriod>& period) {
  if (!period) return;
  const auto& [asked, used, clock] = *period;
  object.push_back({"zone", clock.zone_name});
  object.push_back({"from", NumberOrNull(used ? KnownCount(used->from) : std::nullopt)});
  object.push_back({"to", NumberOrNull(used ? KnownCount(used->to) : std::nullopt)});
  object.push_back({"complete", used && used->from <= asked.from});
}

void AppendPeriod(Rows& rows, const std::optional<CoveredPeriod>& period) {
  if (!rows.is_csv()) return;
  if (period && period->used) {
    rows.Verbatim(period->clock.Rfc3339(period->used->from));
    rows.Verbatim(period->clock.Rfc3339(period->used->to));
  } else {
    rows.Verbatim("").Verbatim("");
  }
}

}  // namespace hitd
