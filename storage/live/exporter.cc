#include "storage/live/exporter.h"

#include <optional>
#include <utility>

#include <fmt/format.h>

namespace hitd {

using Content = Export::Content;

void Exporter::Make(const Tickets& tickets, const Query& query, const Choose& choose,
                    uint64_t since, const Begun& done) {
  if (tickets.use_count() > kMaxExports) {
    // Through a job, so that `done` never runs inside this call.
    return scanner_.Run(absl::OkStatus, [done](const absl::Status& /*status*/) {
      done(absl::OutOfRangeError(
          fmt::format("{} exports are running, which is the limit; try again", kMaxExports)));
    });
  }
  struct Made {
    std::shared_ptr<const int> ticket;
    std::optional<Export> result;
  };
  const auto made = std::make_shared<Made>(Made{tickets});
  query(
      [made, choose, since, now_ms = clock_.UnixMs()](View& view) {
        const Content content = choose(view);
        made->result.emplace(std::move(view), content, now_ms, since, std::move(made->ticket));
        return absl::OkStatus();
      },
      [made, done](const absl::Status& status) {
        status.ok() ? done(std::shared_ptr<Export>(made, &*made->result)) : done(status);
      });
}

void Exporter::Begin(KeyRange range, bool with_history, const Begun& done) {
  const Content content = with_history && range.space == kHistoryDatabase
                              ? Content::kValuesAndHistory
                              : Content::kValues;
  Make(
      export_tickets_,
      [&](auto read, auto ended) { scanner_.QueryForLong(std::move(range), read, ended); },
      [content](const View&) { return content; }, 0, done);
}

void Exporter::BeginChanges(std::string prefix, uint64_t since, const Begun& done) {
  const auto choose = [since](const View& view) {
    const bool is_in_feed = since != 0 && since <= view.version() &&
                            since >= view.state().history.feed_since.value_or(UINT64_MAX);
    return is_in_feed ? Content::kChanges : Content::kCounters;
  };
  const auto query = [&](auto read, auto ended) {
    compactor_.KeepFeed(true);
    compactor_.ForgetInheritance();
    scanner_.QueryFolded({kHistoryDatabase, std::move(prefix)}, read, ended);
  };
  Make(feed_tickets_, query, choose, since, done);
}

void Exporter::BeginInheritance(std::string prefix, const Begun& done) {
  // The start's own compaction, which takes it, may still be running.
  compactor_.Request([this, prefix = std::move(prefix), done](const absl::Status& status) {
    if (!status.ok()) return done(status);
    if (compactor_.inheritance() == nullptr) {
      return done(absl::OutOfRangeError("the counters as of hitd's start are not kept"));
    }
    const auto query = [&](auto read, auto ended) {
      scanner_.QueryAt(compactor_.inheritance(), {kHistoryDatabase, prefix}, read, ended);
    };
    Make(
        feed_tickets_, query, [](const View&) { return Content::kCounters; }, 0, done);
  });
}

void Exporter::StopFeed(Scanner::Done done) {
  compactor_.KeepFeed(false);
  compactor_.ForgetInheritance();
  compactor_.Request(std::move(done));
}

}  // namespace hitd
