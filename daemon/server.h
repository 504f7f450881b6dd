#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>

#include "daemon/loop/gathering.h"
#include "daemon/loop/handle.h"
#include "daemon/memcached/memcached_batch.h"
#include "daemon/monitoring/metrics_endpoint.h"
#include "daemon/monitoring/sampler.h"
#include "daemon/net/connections.h"
#include "daemon/net/listener.h"
#include "daemon/server_state.h"
#include "daemon/settings.h"
#include "storage/store.h"

namespace hitd::daemon {

// The event loop's turns, from the first client to a clean stop.
class Server {
 public:
  // `on_stopping` is called when a stop begins.
  Server(uv_loop_t* loop, const Settings& settings, const Clock& clock, Store& store,
         std::function<void()> on_stopping);

  void Serve(ListeningSocket socket);
  void ServeMetrics(const MetricsEndpoint& endpoint);

  // Returns after SIGTERM, once all that clients had sent is applied, synced and answered; or at
  // once with the error, if the log fails.
  absl::Status Run();

 private:
  enum class Phase { kServing, kDraining, kFolding };

  SessionFactory SessionsOf(Protocol protocol);
  void EndTurn();
  void WakeAt(Instant due);
  void BeginStop();
  // Returns whether it needs another turn at once.
  bool ContinueStop();
  void DropUnreadReplies();

  uv_loop_t* loop_;
  ServerState state_;
  MemcachedBatch memcached_batch_;
  Connections connections_;
  std::list<Listener> listeners_;
  std::optional<Sampler> sampler_;
  std::function<void()> on_stopping_;

  Handle<uv_prepare_t> before_waiting_;
  Handle<uv_idle_t> keep_turning_;
  Handle<uv_timer_t> wake_;
  Instant wake_due_ = kNever;
  Handle<uv_timer_t> patience_;
  int patience_rounds_ = 0;
  std::list<Handle<uv_signal_t>> stop_signals_;
  Gathering gathering_;
  Phase phase_ = Phase::kServing;
};

}  // namespace hitd::daemon
