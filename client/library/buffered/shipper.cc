#include "client/library/buffered/shipper.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>
#include <pthread.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "hitd/request_budget.h"

namespace hitd::buffered {
namespace {

using Outcome = Shards::Outcome;
using wire::DeadlineAfter;

constexpr size_t kLeastBytes = size_t{256} << 10;
constexpr std::chrono::milliseconds kLeastInterval(1);

const char* CauseOf(Outcome refusal) {
  if (refusal == Outcome::kKeyTooLong) return "its key was over 16 KiB";
  if (refusal == Outcome::kOverflow) return "its key's sum would overflow";
  return "the buffer was full: see that hitd is running, or raise max_bytes or max_wait";
}

// The program's signals are not for this thread.
template <typename Body>
std::thread StartWithoutSignals(Body body) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const absl::Cleanup restore = [&before] { pthread_sigmask(SIG_SETMASK, &before, nullptr); };
  return std::thread(body);
}

}  // namespace

Shipper::Shipper(Plan plan)
    : plan_(std::move(plan)),
      shards_(std::max(plan_.options.max_bytes, kLeastBytes) / 2),
      losses_(plan_.options.on_loss),
      sender_(plan_.sockets, plan_.options.client, give_up_,
              std::bind_front(&Shipper::Pause, this)),
      thread_(StartWithoutSignals([this] { Run(); })) {}

Shipper::~Shipper() {
  {
    std::unique_lock lock(mutex_);
    const uint64_t round = AskForRound();
    progress_.wait_until(lock, DeadlineAfter(plan_.options.close_timeout),
                         [&] { return finished_round_ >= round; });
    give_up_ = true;
  }
  wake_thread_.notify_one();
  thread_.join();
  losses_.LogNow();
}

absl::Status Shipper::Flush(wire::Timeout timeout) {
  const uint64_t known_losses = losses_.reported();
  std::unique_lock lock(mutex_);
  const uint64_t round = AskForRound();
  if (progress_.wait_until(lock, DeadlineAfter(timeout),
                           [&] { return finished_round_ >= round; })) {
    return losses_.Report(known_losses);
  }
  return absl::DeadlineExceededError(
      absl::StrCat("the counts are still buffered: ",
                   failure_.ok() ? "the daemon has not answered yet" : failure_.message()));
}

BufferedCounterStats Shipper::Stats() {
  const std::lock_guard lock(mutex_);
  BufferedCounterStats stats = {.shipped_sums = shipped_sums_,
                                .buffered_bytes = shards_.bytes() + shipping_bytes_,
                                .shipping = failure_};
  losses_.FillIn(stats);
  return stats;
}

bool Shipper::FinishAdd(Outcome outcome, std::string_view key, int64_t delta) {
  if (outcome == Outcome::kFull) outcome = AddOnceThereIsRoom(key, delta);
  if (outcome == Outcome::kAddedAndFilling) {
    const std::lock_guard lock(mutex_);
    AskForRound();
  } else if (outcome != Outcome::kAdded) {
    losses_.RecordRefusedAdd(CauseOf(outcome));
    return false;
  }
  return true;
}

Outcome Shipper::AddOnceThereIsRoom(std::string_view key, int64_t delta) {
  const auto deadline = DeadlineAfter(plan_.options.max_wait);
  std::unique_lock lock(mutex_);
  // An on_loss that adds would wait for its own thread.
  while (!waited_in_vain_ && std::this_thread::get_id() != thread_.get_id()) {
    const uint64_t seen = emptied_round_;
    // Room may have come since the caller looked.
    lock.unlock();
    const Outcome outcome = shards_.Add(key, delta);
    if (outcome != Outcome::kFull) return outcome;
    lock.lock();
    AskForRound();
    if (!progress_.wait_until(lock, deadline, [&] { return emptied_round_ > seen; })) {
      waited_in_vain_ = true;
    }
  }
  return Outcome::kFull;
}

uint64_t Shipper::AskForRound() {
  wanted_round_ = started_round_ + 1;
  wake_thread_.notify_one();
  return wanted_round_;
}

void Shipper::Run() {
  pthread_setname_np(pthread_self(), "hitd-counter");
  std::unique_lock lock(mutex_);
  for (bool is_last = false; !is_last;) {
    wake_thread_.wait_until(lock, DeadlineAfter(std::max(plan_.options.interval, kLeastInterval)),
                            [this] { return give_up_ || wanted_round_ > started_round_; });
    is_last = give_up_;
    ++started_round_;
    lock.unlock();
    ShipRound();
    losses_.LogNowAndThen();
    lock.lock();
    shipping_bytes_ = 0;
    finished_round_ = started_round_;
    progress_.notify_all();
  }
}

void Shipper::ShipRound() {
  const std::vector<SumTable> tables = shards_.TakeAll();
  {
    const std::lock_guard lock(mutex_);
    for (const SumTable& table : tables) shipping_bytes_ += table.bytes();
    emptied_round_ = started_round_;
    waited_in_vain_ = false;
  }
  progress_.notify_all();

  std::vector<Client::Increment> batch;
  RequestBudget budget;
  for (const SumTable& table : tables) {
    for (size_t number = 0; number < table.size(); ++number) {
      while (!budget.TakeKeyAndDelta(table.key(number))) {
        Ship(batch);
        batch.clear();
        budget = {};
      }
      batch.push_back({table.key(number), table.sum(number)});
    }
  }
  if (!batch.empty()) Ship(batch);
}

void Shipper::Ship(Batch batch) {
  using Kind = BatchSender::Outcome::Kind;
  const BatchSender::Outcome outcome = sender_.Send(batch);
  if (outcome.kind == Kind::kBadKey && batch.size() > 1) {
    // The daemon does not say which key it is.
    Ship(batch.first(batch.size() / 2));
    Ship(batch.subspan(batch.size() / 2));
    return;
  }
  if (outcome.kind != Kind::kDurable) {
    for (const auto& [key, delta] : batch) {
      losses_.RecordLoss({key, delta, outcome.kind == Kind::kUnknown, outcome.cause});
    }
  }
  const std::lock_guard lock(mutex_);
  if (outcome.kind == Kind::kDurable) shipped_sums_ += batch.size();
  failure_ = absl::OkStatus();
}

void Shipper::Pause(const absl::Status& failure, std::chrono::milliseconds pause) {
  losses_.LogNowAndThen();
  std::unique_lock lock(mutex_);
  failure_ = failure;
  wake_thread_.wait_for(lock, pause, [this] { return give_up_.load(); });
}

}  // namespace hitd::buffered
