#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "client/cli/commands.h"
#include "client/cli/daemon_clock.h"
#include "client/cli/rate_tracker.h"
#include "client/cli/views/watch_view.h"
#include "client/terminal/full_screen.h"

namespace hitd {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr size_t kDefaultStreamRows = 10;
// Following more than are shown lets a rising counter enter with its past.
constexpr size_t kFollowedPerRow = 2;

// Samples the daemon at a steady pace, with two small requests each time.
class Watcher {
 public:
  Watcher(Client& client, const WatchOptions& options, const LocalClock& clock)
      : client_(client),
        options_(options),
        view_{.prefix = options.prefix, .clock = clock, .interval = options.interval} {}

  // Until the daemon answers again, the view says why it does not.
  absl::Status Sample(size_t rows) {
    absl::Status status = Ask(rows * kFollowedPerRow);
    view_.clock.now = absl::ToUnixSeconds(absl::Now());
    view_.trouble = status.ok() ? "" : absl::StrCat("Retrying: ", status.message());
    if (!status.ok()) tracker_.Miss();
    // Under load the first sample has no rates to show.
    if (std::exchange(has_sampled_, true) || tracker_.saw_whole_window()) ++updates_;
    // After a stall there is nothing to catch up on, and a sliver of time gives no true rate.
    next_sample_ = std::max(next_sample_ + options_.interval, Clock::now() + options_.interval / 2);
    return status;
  }

  const WatchView& Busiest(size_t rows) {
    view_.counters = tracker_.Busiest(rows);
    view_.has_seen_hits = tracker_.has_seen_hits();
    return view_;
  }

  const WatchView& Moving(size_t rows) {
    view_.counters = tracker_.Moving(rows);
    return view_;
  }

  bool is_answered() const { return view_.trouble.empty(); }
  bool is_done() const { return options_.updates && updates_ >= *options_.updates; }
  Clock::time_point next_sample() const { return next_sample_; }

 private:
  absl::Status Ask(size_t counters) {
    const Clock::time_point now = Clock::now();
    const milliseconds window =
        std::min(std::chrono::round<milliseconds>(now - std::exchange(asked_at_, now)),
                 kLongestWatchInterval);
    const auto tail = client_.Active(options_.prefix, static_cast<int64_t>(counters), window);
    if (!tail.ok()) return tail.status();
    const std::vector<std::string> keys = tracker_.Start(*tail, counters, window);
    const Clock::time_point read_at = Clock::now();
    const auto contents = client_.Read(keys);
    if (!contents.ok()) return contents.status();
    tracker_.Finish(*contents, read_at - std::exchange(read_at_, read_at));
    return absl::OkStatus();
  }

  Client& client_;
  const WatchOptions& options_;
  RateTracker tracker_;
  WatchView view_;
  Clock::time_point next_sample_ = Clock::now();
  Clock::time_point asked_at_ = next_sample_ - options_.interval;
  Clock::time_point read_at_;
  bool has_sampled_ = false;
  int64_t updates_ = 0;
};

size_t RowsOn(const Screen& screen, const WatchOptions& options) {
  const size_t room = screen.rows - std::min(screen.rows - 1, WatchView::kLinesAboveCounters);
  return options.rows ? std::min(room, static_cast<size_t>(*options.rows)) : room;
}

ExitStatus ShowLive(Watcher& watcher, const WatchOptions& options) {
  const auto frame = [&] {
    const Screen screen = Screen::Of(STDOUT_FILENO);
    return WatchFrame(watcher.Busiest(RowsOn(screen, options)), screen);
  };
  for (FullScreen terminal; !watcher.is_done();) {
    terminal.Draw(frame());
    const FullScreen::Event event = terminal.Wait(watcher.next_sample());
    if (event == FullScreen::Event::kQuit) return ExitStatus::kDone;
    if (event != FullScreen::Event::kDeadline) continue;
    watcher.Sample(RowsOn(Screen::Of(STDOUT_FILENO), options)).IgnoreError();
  }
  std::string last;
  for (const std::string& line : frame()) last.append(line) += '\n';
  const ExitStatus printed = PrintResult(last);
  return watcher.is_answered() ? printed : ExitStatus::kError;
}

// Returns false as soon as nobody reads stdout, so that `hit watch | head` ends on a quiet daemon.
bool WaitWhileRead(Clock::time_point deadline) {
  pollfd output = {.fd = STDOUT_FILENO};
  const auto left = std::chrono::ceil<milliseconds>(deadline - Clock::now());
  return poll(&output, 1, static_cast<int>(std::max<int64_t>(left.count(), 0))) <= 0;
}

ExitStatus Stream(Watcher& watcher, size_t rows, const Output& output) {
  for (bool is_first = true;; is_first = false) {
    const ExitStatus printed = PrintResult(WatchLines(watcher.Moving(rows), output, is_first));
    if (printed != ExitStatus::kDone) return printed;
    if (watcher.is_done() || !WaitWhileRead(watcher.next_sample())) break;
    const bool was_answered = watcher.is_answered();
    const absl::Status status = watcher.Sample(rows);
    if (was_answered == status.ok()) continue;
    PrintError(status.ok() ? "hitd answers again" : absl::StrCat(status.message(), "; retrying"));
  }
  return watcher.is_answered() ? ExitStatus::kDone : ExitStatus::kError;
}

}  // namespace

ExitStatus RunWatch(const Invocation& invocation, const WatchOptions& options) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  const absl::StatusOr<LocalClock> clock = DaemonClock(*client);
  if (!clock.ok()) return invocation.Fail(clock.status());

  const Output output = invocation.output();
  const bool is_live = output.format == Format::kTerminal && CanRedraw(STDOUT_FILENO);
  const size_t rows =
      is_live ? RowsOn(output.screen, options) : options.rows.value_or(kDefaultStreamRows);
  Watcher watcher(*client, options, *clock);
  if (const absl::Status first = watcher.Sample(rows); !first.ok()) return invocation.Fail(first);
  return is_live ? ShowLive(watcher, options) : Stream(watcher, rows, output);
}

}  // namespace hitd
