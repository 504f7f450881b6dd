#include "daemon/resp/transaction.h"

#include <algorithm>

namespace hitd::daemon {
namespace {

constexpr size_t kKeptQueueBytes = 1024;
// With its place among all the watched keys.
constexpr size_t kBytesPerWatch = sizeof(Watches::Ticket) * 2;

}  // namespace

size_t Transaction::held_bytes() const {
  return queued_.capacity() + tickets_.capacity() * kBytesPerWatch;
}

bool Transaction::Queue(std::string_view request, size_t word_count, const ClientLimits& limits) {
  if (spoiled_) return true;
  word_count_ += word_count;
  spoiled_ =
      queued_.size() + request.size() > limits.request_bytes || word_count_ > limits.arguments;
  spoiled_ ? queued_.Clear(kKeptQueueBytes) : queued_.Append(request);
  return !spoiled_;
}

bool Transaction::HasWatchedKeyChanged(int64_t now_ms) const {
  return std::ranges::any_of(
      tickets_, [&](const auto& ticket) { return watches_.HasChanged(ticket, now_ms); });
}

void Transaction::Unwatch() {
  for (const Watches::Ticket& ticket : tickets_) watches_.Release(ticket);
  tickets_ = std::vector<Watches::Ticket>();
}

void Transaction::Reset() {
  Unwatch();
  queued_.Clear(kKeptQueueBytes);
  word_count_ = 0;
  open_ = spoiled_ = false;
}

void Transaction::Free() {
  Reset();
  queued_.Clear(0);
}

}  // namespace hitd::daemon
