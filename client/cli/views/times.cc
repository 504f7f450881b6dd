#include "client/cli/views/times.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace hitd {
namespace {

constexpr int64_t kEndOfYear9999 = 253'402'300'799;

struct TimeUnit {
  std::string_view name;
  int64_t ms;
};

// "ms" comes before "m", which is its prefix.
constexpr auto kTimeUnits = std::to_array<TimeUnit>({{"ms", 1},
                                                     {"s", 1000},
                                                     {"m", 60'000},
                                                     {"h", 3'600'000},
                                                     {"d", 86'400'000},
                                                     {"w", 604'800'000}});

// Writes out the date that "today 9:30" or a bare "9:30" stands for. Takes lower case.
std::string WithDate(const std::string& text, const LocalClock& clock) {
  const absl::CivilDay today(clock.Civil(clock.now));
  absl::string_view rest = text;
  if (absl::ConsumePrefix(&rest, "today")) return absl::FormatCivilTime(today) + std::string(rest);
  if (absl::ConsumePrefix(&rest, "yesterday")) {
    return absl::FormatCivilTime(today - 1) + std::string(rest);
  }
  return text.find(':') <= 2 ? absl::FormatCivilTime(today) + " " + text : text;
}

std::optional<int64_t> ParseDate(std::string text, const LocalClock& clock) {
  // Abseil would also take a year of two digits, and "infinite-past".
  if (text.find_first_not_of("0123456789") != 4) return std::nullopt;
  if (const size_t space = text.find(' '); space != std::string::npos) text[space] = 't';
  absl::Time time;
  for (const char* pattern : {"%Y-%m-%d%ET%H:%M:%E*S%Ez", "%Y-%m-%d%ET%H:%M%Ez"}) {
    if (absl::ParseTime(pattern, text, &time, nullptr)) return absl::ToUnixSeconds(time);
  }
  for (const char* pattern : {"%Y-%m-%d%ET%H:%M:%E*S", "%Y-%m-%d%ET%H:%M", "%Y-%m-%d", "%Y-%m"}) {
    if (absl::ParseTime(pattern, text, &time, nullptr)) {
      return clock.Instant(absl::ToCivilSecond(time, absl::UTCTimeZone()));
    }
  }
  return std::nullopt;
}

std::optional<int64_t> Moment(const std::string& text, const LocalClock& clock) {
  // Not lowered, since 1M may be meant as a month.
  const std::string duration(absl::StripSuffix(text, " ago"));
  if (const auto ms = ParseDurationMs(duration)) return clock.now - *ms / 1000;
  if (int64_t seconds = 0; text.starts_with('@') && absl::SimpleAtoi(text.substr(1), &seconds)) {
    return seconds <= kEndOfYear9999 ? std::optional(seconds) : std::nullopt;
  }
  const std::string lowered = absl::AsciiStrToLower(text);
  // The second that is running belongs to the past, so that `--until now` has every hit.
  if (lowered == "now") return clock.now + 1;
  return ParseDate(WithDate(lowered, clock), clock);
}

}  // namespace

absl::StatusOr<LocalClock> LocalClock::In(const std::string& zone_name) {
  LocalClock clock = {.zone_name = zone_name, .now = absl::ToUnixSeconds(absl::Now())};
  // A system without this file runs on UTC, which a failed load leaves.
  const bool is_systems = zone_name == "localtime";
  if (absl::LoadTimeZone(is_systems ? "/etc/localtime" : zone_name, &clock.zone) || is_systems) {
    return clock;
  }
  return absl::NotFoundError(
      fmt::format("this system does not know the time zone \"{}\"; install tzdata", zone_name));
}

absl::CivilSecond LocalClock::Civil(int64_t time) const {
  return zone.At(absl::FromUnixSeconds(time)).cs;
}

int64_t LocalClock::Instant(absl::CivilSecond civil) const {
  return absl::ToUnixSeconds(absl::FromCivil(civil, zone));
}

bool LocalClock::IsRepeated(int64_t time) const {
  return zone.At(Civil(time)).kind == absl::TimeZone::TimeInfo::REPEATED;
}

bool LocalClock::IsForeignAt(int64_t time) const {
  return absl::LocalTimeZone().At(absl::FromUnixSeconds(time)).cs != Civil(time);
}

std::string LocalClock::Text(const char* pattern, int64_t time) const {
  return absl::FormatTime(pattern, absl::FromUnixSeconds(time), zone);
}

std::string LocalClock::Rfc3339(int64_t time) const { return Text(absl::RFC3339_sec, time); }

std::optional<int64_t> ParseDurationMs(std::string_view text) {
  int64_t total_ms = 0;
  do {
    int64_t count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    text.remove_prefix(end - text.data());
    const auto* unit = std::ranges::find_if(
        kTimeUnits, [&](const TimeUnit& each) { return text.starts_with(each.name); });
    if (error != std::errc() || unit == kTimeUnits.end() || count < 0 ||
        count > (INT64_MAX - total_ms) / unit->ms) {
      return std::nullopt;
    }
    total_ms += count * unit->ms;
    text.remove_prefix(unit->name.size());
  } while (!text.empty());
  return total_ms;
}

absl::StatusOr<int64_t> ParseMoment(std::string_view what, const std::string& text,
                                    const LocalClock& clock) {
  if (const auto moment = Moment(text, clock)) return std::max<int64_t>(*moment, 0);
  if (uint64_t bare = 0; absl::SimpleAtoi(text, &bare)) {
    return absl::InvalidArgumentError(fmt::format(
        "{0} needs a unit: write {1}m, {1}h or {1}d for that long ago, or @{1} for a Unix time",
        what, bare));
  }
  return absl::InvalidArgumentError(
      fmt::format("{} must be a time such as 90m, 7d, today, yesterday, 2027-01-02, "
                  "'2027-01-02 15:04' or 2027-01-02T15:04:05Z; \"{}\" is not",
                  what, text));
}

}  // namespace hitd
