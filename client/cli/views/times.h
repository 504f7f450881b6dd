// Times as people type and read them. Instants are Unix seconds.

#pragma once

#include <absl/status/statusor.h>
#include <absl/time/civil_time.h>
#include <absl/time/time.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hitd {

// The present, in the zone that the buckets follow.
struct LocalClock {
  // Takes an IANA name, or "localtime" for the system's zone.
  static absl::StatusOr<LocalClock> In(const std::string& zone_name);

  absl::CivilSecond Civil(int64_t time) const;
  // A time that the clocks skipped is the instant of the jump; one that they repeated, the first.
  int64_t Instant(absl::CivilSecond civil) const;
  bool IsRepeated(int64_t time) const;
  // Whether the user's own zone has another offset at `time`.
  bool IsForeignAt(int64_t time) const;

  // With strftime's pattern.
  std::string Text(const char* pattern, int64_t time) const;
  std::string Rfc3339(int64_t time) const;

  absl::TimeZone zone;
  std::string zone_name = "UTC";
  int64_t now = 0;
};

// "500ms", "90s", "1h30m", "7d", "2w". Nothing for other text, or past 64 bits.
std::optional<int64_t> ParseDurationMs(std::string_view text);

// A duration before now, "now", "today", "yesterday", a date, a time of day, both of those, RFC
// 3339 or @SECONDS. Never before 1970. A failure's message starts with `what`.
absl::StatusOr<int64_t> ParseMoment(std::string_view what, const std::string& text,
                                    const LocalClock& clock);

}  // namespace hitd
