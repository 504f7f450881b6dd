#include "daemon/server.h"

#include <algorithm>
#include <csignal>
#include <memory>
#include <utility>

#include <spdlog/spdlog.h>

#include "daemon/memcached/memcached_session.h"
#include "daemon/resp/resp_session.h"

namespace hitd::daemon {
namespace {

// How long a stop waits for a client that reads no reply, and how many times that for a slow one.
constexpr uint64_t kPatienceMs = 1500;
constexpr int kPatienceRounds = 40;

bool IsIgnored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

Server::Server(uv_loop_t* loop, const Settings& settings, const Clock& clock, Store& store,
               std::function<void()> on_stopping)
    : loop_(loop),
      state_{settings, clock, store},
      memcached_batch_(state_.limits, static_cast<Space>(settings.memcached_db)),
      connections_(loop, store, settings.max_connections, state_.limits.buffer_bytes,
                   state_.connections),
      on_stopping_(std::move(on_stopping)),
      before_waiting_(loop, this, uv_prepare_init),
      keep_turning_(loop, this, uv_idle_init),
      wake_(loop, this, uv_timer_init),
      patience_(loop, this, uv_timer_init) {
  uv_prepare_start(before_waiting_.get(), Forward<Server, &Server::EndTurn>);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    if (signal == SIGHUP && IsIgnored(signal)) continue;  // Under nohup.
    uv_signal_start(stop_signals_.emplace_back(loop, this, uv_signal_init).get(),
                    Forward<Server, &Server::BeginStop>, signal);
  }
}

void Server::Serve(ListeningSocket socket) {
  SessionFactory make_session = SessionsOf(socket.protocol);
  listeners_.emplace_back(loop_, std::move(socket), connections_, std::move(make_session));
}

SessionFactory Server::SessionsOf(Protocol protocol) {
  if (protocol == Protocol::kRedis) {
    return [this](Outbox& outbox, std::function<void()> resume) {
      return std::make_unique<RespSession>(state_, outbox, std::move(resume));
    };
  }
  return [this](Outbox& outbox, std::function<void()> resume) {
    return std::make_unique<MemcachedSession>(state_, memcached_batch_, outbox, std::move(resume));
  };
}

void Server::ServeMetrics(const MetricsEndpoint& endpoint) {
  state_.metrics_address = endpoint.address;
  sampler_.emplace(loop_, state_, endpoint.desk);
}

absl::Status Server::Run() {
  uv_run(loop_, UV_RUN_DEFAULT);
  return state_.store.failure();
}

void Server::EndTurn() {
  connections_.SendReady();
  if (state_.store.WouldSyncInPlace() &&
      gathering_.ShouldWait(connections_.holding_count(), state_.clock.Now())) {
    return WakeAt(Instant());
  }
  gathering_.Restart(connections_.holding_count());
  Instant due = state_.store.EndTurn();
  if (!state_.store.failure().ok()) return uv_stop(loop_);
  bool again = connections_.EndTurn();
  if (sampler_) due = std::min(due, sampler_->Poll());
  for (Listener& listener : listeners_) listener.ResumeIfRoom();
  if (phase_ == Phase::kDraining) again |= ContinueStop();
  WakeAt(again ? Instant() : due);
}

void Server::WakeAt(Instant due) {
  if (due == Instant()) {
    uv_idle_start(keep_turning_.get(), [](uv_idle_t*) {});
    return;
  }
  uv_idle_stop(keep_turning_.get());
  // A wake-up that comes early does no harm, so the timer is only ever moved forward.
  if (due == kNever ||
      (due >= wake_due_ && uv_is_active(reinterpret_cast<uv_handle_t*>(wake_.get())) != 0)) {
    return;
  }
  wake_due_ = due;
  const auto delay = std::chrono::ceil<std::chrono::milliseconds>(due - state_.clock.Now());
  uv_update_time(loop_);
  uv_timer_start(
      wake_.get(), [](uv_timer_t*) {}, std::max<int64_t>(delay.count(), 0), 0);
}

void Server::BeginStop() {
  if (phase_ != Phase::kServing) return;
  spdlog::info("stopping");
  phase_ = Phase::kDraining;
  on_stopping_();
  for (Listener& listener : listeners_) listener.StopListening();
  connections_.StopReading();
  uv_timer_start(patience_.get(), Forward<Server, &Server::DropUnreadReplies>, kPatienceMs,
                 kPatienceMs);
}

void Server::DropUnreadReplies() {
  connections_.DropUnreadReplies(++patience_rounds_ >= kPatienceRounds);
}

bool Server::ContinueStop() {
  for (Listener& listener : listeners_) {
    if (listener.DrainBacklog(connections_.Room(false))) return false;
  }
  if (state_.connections.open > 0) return false;
  phase_ = Phase::kFolding;
  state_.store.Sync([this] {
    // If this fails, the next start finds the counts in the log.
    state_.store.Compact([this](const absl::Status& /*logged*/) { uv_stop(loop_); });
  });
  return true;
}

}  // namespace hitd::daemon
