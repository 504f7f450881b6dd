#include "client/cli/view_subcommands.h"

#include <fmt/core.h>

#include <memory>
#include <string>

#include "client/cli/commands.h"
#include "client/cli/operands.h"
#include "client/cli/range_parameters.h"

namespace hitd {
namespace {

constexpr int64_t kDefaultTopRows = 10;
constexpr int64_t kMaxWatchRows = 1000;
constexpr std::chrono::milliseconds kShortestWatchInterval(100);

constexpr char kHistoryHelp[] = R"(Examples:
  hit history signups                      the last 24 hours
  hit history signups --since 90m          by minute
  hit history signups --by day             the last 30 days
  hit history signups --since yesterday --until today
  hit history signups --since '2027-01-02 15:04' --csv > signups.csv

Times are in hitd's zone. A pipe gets a time and a count on each line.)";

constexpr char kTopHelp[] = R"(Examples:
  hit top                                  the largest totals
  hit top page: -n 20 --since 1h           the most hits in the last hour
  hit top page: --since yesterday --until today

Times are in hitd's zone. A pipe gets a key and a count on each line.)";

constexpr char kSumHelp[] = R"(Examples:
  hit sum page:                            all their totals together
  hit sum page: --since today              their hits since midnight
  hit sum --since 2027-01 --until 2027-02

Times are in hitd's zone. A pipe gets the number alone, or `unknown` if the
period is older than the history that hitd keeps.)";

constexpr char kWatchHelp[] = R"(Examples:
  hit watch
  hit watch page: --every 5s
  hit watch --json --updates 60 > minute.jsonl

Press q or Ctrl-C to end. A pipe, --json and --csv get a line for each counter
that changed, at each update: the time, key, rate a second and total.)";

struct Words {
  std::string subject;  // A key or a prefix.
  RangeWords range;
  int64_t rows = kDefaultTopRows;
};

absl::StatusOr<std::chrono::milliseconds> ParseInterval(std::string_view what,
                                                        const std::string& text) {
  auto interval = ParseTimeSpan(what, text);
  if (!interval.ok() ||
      (*interval >= kShortestWatchInterval && *interval <= kLongestWatchInterval)) {
    return interval;
  }
  return absl::InvalidArgumentError(
      fmt::format("{} must be from 100ms to 10s; \"{}\" is not", what, text));
}

Subcommand History() {
  const auto words = std::make_shared<Words>();
  return {.name = "history",
          .summary = "Chart a counter's hits by minute, hour or day",
          .help = kHistoryHelp,
          .prints_csv = true,
          .parameters = WithHistoryRange({Text("KEY", words->subject, "The counter").Required()},
                                         words->range),
          .run = [words](const Invocation& invocation) {
            return RunHistory(invocation, words->subject, words->range);
          }};
}

Subcommand Top() {
  const auto words = std::make_shared<Words>();
  return {.name = "top",
          .summary = "Rank counters by total, or by hits in a period",
          .help = kTopHelp,
          .prints_csv = true,
          .parameters = WithPeriod(
              {Text("PREFIX", words->subject, kPrefixHelp),
               Parsed("-n", words->rows, ParseUpTo<kMaxTopRows>, "How many to show; by default, 10")
                   .Taking("N")},
              words->range),
          .run = [words](const Invocation& invocation) {
            return RunTop(invocation, words->subject, words->rows, words->range);
          }};
}

Subcommand Sum() {
  const auto words = std::make_shared<Words>();
  return {.name = "sum",
          .summary = "Add up counters' totals, or their hits in a period",
          .help = kSumHelp,
          .prints_csv = true,
          .parameters = WithPeriod({Text("PREFIX", words->subject, kPrefixHelp)}, words->range),
          .run = [words](const Invocation& invocation) {
            return RunSum(invocation, words->subject, words->range);
          }};
}

Subcommand Watch() {
  const auto options = std::make_shared<WatchOptions>();
  return {
      .name = "watch",
      .summary = "Show the busiest counters live, with their rates",
      .help = kWatchHelp,
      .prints_csv = true,
      .parameters =
          {
              Text("PREFIX", options->prefix, kPrefixHelp),
              Parsed("-n", options->rows, ParseUpTo<kMaxWatchRows>,
                     "How many to show; by default, a screenful, or 10")
                  .Taking("N"),
              Parsed("--every", options->interval, ParseInterval,
                     "Time between updates, 100ms to 10s; by default, 1s")
                  .Taking("DURATION"),
              Parsed("--updates", options->updates, ParseUpTo<INT64_MAX>, "End after this many")
                  .Taking("N"),
          },
      .run = [options](const Invocation& invocation) { return RunWatch(invocation, *options); }};
}

}  // namespace

void DeclareViewSubcommands(std::vector<Subcommand>& subcommands) {
  for (const auto declare : {History, Top, Sum, Watch}) subcommands.push_back(declare());
}

}  // namespace hitd
