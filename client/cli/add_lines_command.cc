#include <absl/strings/str_cat.h>
#include <fmt/core.h>

#include <chrono>
#include <optional>

#include "client/cli/commands.h"
#include "client/cli/line_counter.h"
#include "client/cli/stoppable_input.h"
#include "client/terminal/progress_bar.h"
#include "client/terminal/quantities.h"

namespace hitd {
namespace {

using Clock = std::chrono::steady_clock;

// How long a line may wait for others to share its batch. Shipping at every pause would cost a
// sync for each pipeful, and shipping only at pauses would starve under a steady stream.
constexpr std::chrono::milliseconds kMaxBatchAge(50);

absl::Status CountAll(StoppableInput& input, LineCounter& counter) {
  ProgressBar bar;
  std::optional<Clock::time_point> ship_at;
  while (true) {
    const absl::StatusOr<std::string_view> bytes = input.Read(ship_at);
    if (!bytes.ok()) {
      if (absl::Status shipped = counter.Ship(); !shipped.ok()) return shipped;
      if (!absl::IsDeadlineExceeded(bytes.status())) return bytes.status();
      ship_at.reset();
      continue;
    }
    if (bytes->empty()) return counter.Finish();
    if (absl::Status fed = counter.Feed(*bytes); !fed.ok()) return fed;
    if (!ship_at && counter.has_unshipped_lines()) ship_at = Clock::now() + kMaxBatchAge;
    if (const auto total = input.total_bytes()) bar.Update("Counting", input.bytes_read(), *total);
  }
}

std::string DescribeWhereItStopped(const LineCounter::Progress& progress) {
  const int64_t counted = progress.lines_counted;
  if (progress.lines_in_doubt > 0) {
    return fmt::format(
        "Counted the first {}. Lines {} to {} are in doubt: all of them are counted, or none.\n"
        "No later line is counted.",
        FormatCount(counted, "line"), counted + 1, counted + progress.lines_in_doubt);
  }
  if (counted == 0) return "No line is counted.";
  return fmt::format("Counted the first {} and no other; `tail -n +{}` gives the rest.",
                     FormatCount(counted, "line"), counted + 1);
}

JsonObject AsJson(const LineCounter::Progress& progress) {
  return {{"hits", progress.hits},
          {"lines_counted", progress.lines_counted},
          {"lines_in_doubt", progress.lines_in_doubt}};
}

ExitStatus FailAt(const Invocation& invocation, const absl::Status& status,
                  const LineCounter::Progress& progress) {
  return invocation.Fail(absl::StrCat(status.message(), "\n", DescribeWhereItStopped(progress)),
                         AsJson(progress));
}

}  // namespace

ExitStatus RunAddLines(const Invocation& invocation) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return FailAt(invocation, client.status(), {});
  StoppableInput input;
  LineCounter counter([&client](auto increments) { return client->AddMany(increments); });
  const absl::Status status = CountAll(input, counter);
  const LineCounter::Progress& progress = counter.progress();
  if (!status.ok()) return FailAt(invocation, status, progress);

  const Format format = invocation.format();
  if (format == Format::kJson) return PrintResult(JsonLine(AsJson(progress)));
  if (format == Format::kPlain) return PrintResult(fmt::format("{}\n", progress.hits));
  return PrintResult(fmt::format("Counted {}.\n", FormatCount(progress.hits, "hit")));
}

}  // namespace hitd
