#include "daemon/monitoring/metric_families.h"

#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "daemon/monitoring/escape.h"

namespace hitd::daemon {
namespace {

using prometheus::ClientMetric;
using prometheus::MetricFamily;
using prometheus::MetricType;

MetricFamily Family(const Metric& metric, std::vector<ClientMetric> series) {
  return {std::string(metric.name), std::string(metric.help),
          metric.name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge,
          std::move(series)};
}

template <typename T>
ClientMetric Series(T value, std::vector<ClientMetric::Label> labels = {}) {
  const auto number = static_cast<double>(value);
  return {.label = std::move(labels), .counter = {number}, .gauge = {number}};
}

// `per_unit` of the distribution's values make one of the metric's.
MetricFamily Histogram(const Metric& metric, const Distribution& distribution, double per_unit) {
  ClientMetric::Histogram histogram{distribution.count,
                                    static_cast<double>(distribution.sum) / per_unit};
  uint64_t below = 0;
  for (size_t i = 0; i < Distribution::kBounds; ++i) {
    below += distribution.counts[i];
    histogram.bucket.push_back({below, static_cast<double>(distribution.bounds[i]) / per_unit});
  }
  histogram.bucket.push_back({distribution.count, std::numeric_limits<double>::infinity()});
  MetricFamily family = Family(metric, {{.histogram = std::move(histogram)}});
  family.type = MetricType::Histogram;
  return family;
}

MetricFamily Keys(const Censuses& censuses) {
  std::vector<ClientMetric> series;
  for (Space database = 0; database < kDatabaseCount; ++database) {
    if (database != 0 && censuses[database].keys == 0) continue;
    series.push_back(Series(censuses[database].keys, {{"database", std::to_string(database)}}));
  }
  return Family({"hitd_keys", "Keys in a database, in memory or not."}, std::move(series));
}

MetricFamily KeyValues(const std::vector<CounterTotals>& counters) {
  std::map<std::string_view, int64_t> totals;  // Prefixes may overlap.
  for (const auto& [list, found] : counters) {
    for (size_t i = 0; i < found.size(); ++i) {
      if (found[i]) totals[list->names[i]] = *found[i];
    }
  }
  std::vector<ClientMetric> series;
  series.reserve(totals.size());
  for (const auto& [name, total] : totals) series.push_back(Series(total, {{"key", Escape(name)}}));
  return Family({"hitd_key_value", "The total of a counter under a --metrics-prefix."},
                std::move(series));
}

MetricFamily Caps(const std::vector<CounterTotals>& counters) {
  std::vector<ClientMetric> series;
  series.reserve(counters.size());
  for (const auto& [list, found] : counters) {
    series.push_back(Series(list->is_capped, {{"prefix", Escape(list->prefix)}}));
  }
  return Family({"hitd_prefix_capped", "1 if counters under a --metrics-prefix are left out."},
                std::move(series));
}

}  // namespace

std::vector<MetricFamily> MetricFamilies(const Sample& sample) {
  std::vector<MetricFamily> families = {
      Family({"hitd_build_info", "Always 1."}, {Series(1, {{"version", HITD_VERSION}})}),
      Histogram({"hitd_sync_duration_seconds", "Time of one sync of the log."},
                sample.syncs.time_us, 1e6),
      Histogram({"hitd_batch_changes", "Changes that one sync made durable."}, sample.syncs.changes,
                1),
      Keys(sample.censuses),
  };
  for (const Figure& figure : sample.figures) {
    if (figure.metric.name.empty()) continue;
    families.push_back(Family(figure.metric, {Series(std::get<uint64_t>(figure.value))}));
  }
  if (!sample.counters.empty()) {
    families.push_back(Caps(sample.counters));
    families.push_back(KeyValues(sample.counters));
  }
  return families;
}

}  // namespace hitd::daemon
