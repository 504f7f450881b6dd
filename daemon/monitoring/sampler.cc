#include "daemon/monitoring/sampler.h"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <utility>

namespace hitd::daemon {
namespace {

// A long query may be ahead of the scans. The scrape then goes on with the names that it had.
constexpr Duration kListingPatience = std::chrono::seconds(2);
constexpr size_t kKeysPerTurn = 512;

}  // namespace

Sampler::Sampler(uv_loop_t* loop, ServerState& server, std::shared_ptr<SampleDesk> desk)
    : server_(server),
      desk_(std::move(desk)),
      wake_(loop, this, uv_async_init, uv_async_cb{Forward<Sampler, &Sampler::NoteAsked>}),
      lister_(server.store, server.clock, server.settings.metrics) {
  desk_->Attend([wake = wake_.get()] { uv_async_send(wake); });
  NoteAsked();
}

Sampler::~Sampler() { desk_->Attend(nullptr); }

void Sampler::NoteAsked() {
  if (step_ == Step::kIdle && desk_->HasWaiting()) step_ = Step::kAsked;
}

Instant Sampler::Poll() {
  switch (step_) {
    case Step::kIdle:
    case Step::kLoading:
      return kNever;
    case Step::kAsked:
      lister_.Refresh();
      listing_deadline_ = server_.clock.Now() + kListingPatience;
      step_ = Step::kListing;
      break;
    case Step::kListing:
      if (lister_.refreshing() && server_.clock.Now() < listing_deadline_) return listing_deadline_;
      BeginReading();
      break;
    case Step::kReading:
      ReadSlice();
      break;
    case Step::kAwaitingLog:
      if (server_.store.acknowledged_sequence() < dependency_) return kNever;
      Answer();
      break;
  }
  return Instant();
}

void Sampler::BeginReading() {
  for (const auto& list : lister_.lists()) sample_.counters.push_back({list});
  next_list_ = 0;
  step_ = Step::kReading;
}

void Sampler::ReadSlice() {
  if (next_list_ == sample_.counters.size()) {
    step_ = Step::kAwaitingLog;
    return;
  }
  CounterTotals& counters = sample_.counters[next_list_];
  const size_t begin = counters.totals.size();
  const size_t end = std::min(begin + kKeysPerTurn, counters.list->names.size());
  if (end == counters.list->names.size()) ++next_list_;
  counters.totals.resize(end);
  LoadList cold = ReadResident(counters, begin, end);
  if (cold.size() == 0) return;
  step_ = Step::kLoading;
  // What cannot be loaded is left out, so that a damaged block does not hide every other figure.
  server_.store.Load(std::move(cold), [this, &counters, begin, end](const absl::Status&) {
    ReadResident(counters, begin, end);
    step_ = Step::kReading;
  });
}

LoadList Sampler::ReadResident(CounterTotals& counters, size_t begin, size_t end) {
  Keyspace& keyspace = server_.store.keyspace();
  keyspace.set_now_ms(server_.clock.UnixMs());
  LoadList cold;
  for (size_t i = begin; i < end; ++i) {
    const Key key(0, counters.list->names[i]);
    if (!keyspace.IsResident(key)) {
      cold.Add(key);
    } else if (const Value value = keyspace.Read(key).value; value.kind == Kind::kCounter) {
      counters.totals[i] = value.total;
    }
  }
  dependency_ = std::max(dependency_, keyspace.TakeDependency());
  return cold;
}

void Sampler::Answer() {
  for (const FigureSection& section : FigureSections()) {
    std::ranges::move(section.read(server_), std::back_inserter(sample_.figures));
  }
  sample_.syncs = server_.store.log().sync_stats();
  sample_.censuses = server_.store.keyspace().censuses();
  // These figures wait for no sync: they matter most when the disk is slow.
  server_.store.keyspace().TakeDependency();
  desk_->Answer(std::exchange(sample_, {}));
  step_ = Step::kIdle;
  NoteAsked();
}

}  // namespace hitd::daemon
