#include "daemon/server.h"

#include <algorithm>
#include <csignal>
#include <memory>
#include <utility>

#include <spdlog/spdlog.h>

#include "daemon/resp/resp_session.h"

namespace hitd::daemon {
namespace {

// How long a stop waits for a client to read its replies.
constexpr uint64_t kPatienceMs = 3000;

bool IsIgnored(int signal) {
  struct sigaction action {};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

Server::Server(uv_loop_t* loop, const Settings& settings, const Clock& clock, Store& store,
               Descriptor listening_socket, std::function<void()> on_stopping)
    : loop_(loop),
      connections_(loop, store, settings.max_connections,
                   ClientLimits::For(settings.memory_bytes).buffer_bytes),
      state_{settings, clock, store, connections_.stats()},
      batch_(state_.limits),
      make_resp_session_([this](Outbox& outbox, std::function<void()> resume) {
        return std::make_unique<RespSession>(state_, batch_, outbox, std::move(resume));
      }),
      listener_(loop, std::move(listening_socket),
                [this](Descriptor socket) {
                  connections_.Accept(std::move(socket), make_resp_session_);
                }),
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

absl::Status Server::Run() {
  uv_run(loop_, UV_RUN_DEFAULT);
  return state_.store.failure();
}

void Server::EndTurn() {
  if (state_.store.WouldSyncInPlace() &&
      gathering_.ShouldWait(connections_.holding_count(), state_.clock.Now())) {
    return WakeAt(Instant());
  }
  gathering_.Restart(connections_.holding_count());
  const Instant due = state_.store.EndTurn();
  if (!state_.store.failure().ok()) return uv_stop(loop_);
  bool again = connections_.EndTurn();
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
  listener_.StopListening();
  connections_.StopReading();
  uv_timer_start(patience_.get(), Forward<Server, &Server::DropUnreadReplies>, kPatienceMs,
                 kPatienceMs);
}

bool Server::ContinueStop() {
  if (listener_.AcceptWaiting(connections_.vacancies()) || connections_.stats().open > 0)
    return false;
  phase_ = Phase::kFolding;
  state_.store.Sync([this] {
    // If this fails, the next start finds the counts in the log.
    state_.store.Compact([this](const absl::Status& /*logged*/) { uv_stop(loop_); });
  });
  return true;
}

}  // namespace hitd::daemon
