#include "daemon/monitoring/metrics_endpoint.h"

#include <chrono>
#include <thread>
#include <utility>
#include <vector>

#include <CivetServer.h>
#include <fmt/format.h>
#include <prometheus/collectable.h>
#include <prometheus/exposer.h>

#include "daemon/monitoring/metric_families.h"

namespace hitd::daemon {
namespace {

// The last daemon gives up its data a moment before its port.
constexpr auto kBindRetry = std::chrono::milliseconds(20);
constexpr int kBindTries = 50;

struct Collector final : prometheus::Collectable {
  std::vector<prometheus::MetricFamily> Collect() const override {
    return MetricFamilies(desk->Ask());
  }

  std::shared_ptr<SampleDesk> desk = std::make_shared<SampleDesk>();
};

// The HTTP server's exception does not say why it could not listen, but its first message does.
thread_local std::string first_message;

struct HttpServer {
  explicit HttpServer(const std::string& address) : exposer(Options(address), Callbacks()) {
    exposer.RegisterCollectable(collector);
  }

  // Scrapers beyond the threads and the queue wait in the kernel, where they hold no descriptor.
  static std::vector<std::string> Options(const std::string& address) {
    return {"listening_ports",  address, "num_threads",        "4",
            "connection_queue", "4",     "request_timeout_ms", "2000"};
  }

  static const CivetCallbacks* Callbacks() {
    static CivetCallbacks callbacks;
    callbacks.log_message = [](const mg_connection*, const char* message) {
      if (first_message.empty()) first_message = message;
      return 1;
    };
    return &callbacks;
  }

  std::shared_ptr<Collector> collector = std::make_shared<Collector>();
  prometheus::Exposer exposer;
};

// Never destroyed. That would wait seconds for its threads to notice, and longer for a slow
// scraper, while the next daemon's clients queue up.
[[gnu::used]] HttpServer* http_server = nullptr;

}  // namespace

absl::StatusOr<MetricsEndpoint> OpenMetricsEndpoint(const TcpAddress& wanted) {
  const std::string address = fmt::format("{}:{}", wanted.host, wanted.port);
  for (int tries = 0; tries < kBindTries; ++tries, std::this_thread::sleep_for(kBindRetry)) {
    try {
      http_server = new HttpServer(address);
      return MetricsEndpoint{
          fmt::format("{}:{}", wanted.host, http_server->exposer.GetListeningPorts().front()),
          http_server->collector->desk};
    } catch (const CivetException&) {
      continue;
    }
  }
  return absl::UnavailableError(fmt::format(
      "cannot serve metrics on {}: {}; pick another --metrics", address, first_message));
}

}  // namespace hitd::daemon
