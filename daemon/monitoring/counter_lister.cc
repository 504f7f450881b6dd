#include "daemon/monitoring/counter_lister.h"

#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <spdlog/spdlog.h>

#include "daemon/monitoring/escape.h"

namespace hitd::daemon {
namespace {

// A longer name counts as several series, which bounds the size of a scrape.
constexpr size_t kNameBytesPerSeries = 256;
// Values, limits and expired keys under the prefix, which bounds the time of a scan.
constexpr size_t kMaxSkippedKeys = 100'000;

struct SeriesListing {
  bool Visit(std::string_view name, const KeyFacts& facts) {
    if (facts.kind != Kind::kCounter || facts.IsExpiredAt(now_ms)) {
      list.is_capped = ++skipped > kMaxSkippedKeys;
    } else if (const size_t series = 1 + name.size() / kNameBytesPerSeries; series > series_left) {
      list.is_capped = true;
    } else {
      series_left -= series;
      list.names.emplace_back(name);
    }
    return !list.is_capped;
  }

  CounterList list;
  size_t series_left;
  int64_t now_ms;
  size_t skipped = 0;
};

}  // namespace

CounterLister::CounterLister(Store& store, const Clock& clock, const MetricsSettings& settings)
    : store_(store), clock_(clock), max_series_(settings.max_series) {
  for (const std::string& prefix : std::set(settings.prefixes.begin(), settings.prefixes.end())) {
    lists_.push_back(std::make_shared<CounterList>(CounterList{prefix}));
  }
}

void CounterLister::Refresh() {
  if (refreshing()) return;
  for (auto& list : lists_) Scan(list);
}

void CounterLister::Scan(std::shared_ptr<const CounterList>& list) {
  const auto listing =
      std::make_shared<SeriesListing>(SeriesListing{{list->prefix}, max_series_, clock_.UnixMs()});
  const auto visit = [listing](std::string_view name, const KeyFacts& facts) {
    return listing->Visit(name, facts);
  };
  const auto done = [this, listing, &list](const absl::Status& status) {
    --scans_;
    if (!status.ok()) {
      return spdlog::error("cannot list the counters for the metrics: {}",
                           std::string(status.message()));
    }
    if (listing->list.is_capped && !list->is_capped) {
      spdlog::warn(
          "the metrics show only the first {} counters under \"{}\"; narrow --metrics-prefix, or "
          "raise --metrics-max-series",
          listing->list.names.size(), Escape(list->prefix));
    }
    list = std::shared_ptr<const CounterList>(listing, &listing->list);
  };
  ++scans_;
  store_.Scan({.prefix = list->prefix, .sequence = store_.reachable_sequence(), .visit = visit},
              done);
}

}  // namespace hitd::daemon
