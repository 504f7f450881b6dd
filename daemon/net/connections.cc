#include "daemon/net/connections.h"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

namespace hitd::daemon {

namespace {

// Over the cap, for clients that have sent their hits and left. No error could reach them.
constexpr size_t kSpareConnections = 16;

}  // namespace

size_t Connections::Room(bool turning_away) const {
  const size_t most = max_count_ + (turning_away ? kSpareConnections : 0);
  return most - std::min<size_t>(most, stats_.open);
}

void Connections::Accept(Descriptor socket, const SessionFactory& make_session) {
  auto connection = std::make_unique<Connection>(*this, std::move(socket), make_session);
  if (Room(false) == 0 && !connection->HasHungUp()) {
    // Logged ever more rarely, so that a flood cannot fill the disk.
    if (std::has_single_bit(++stats_.rejected)) {
      spdlog::warn("turned away a client, {} so far: {} are connected, which is --max-connections",
                   stats_.rejected, max_count_);
    }
    connection->session_->Reject(
        fmt::format("max number of clients reached ({}, set by --max-connections)", max_count_));
    return connection->Send();
  }
  if (reading_stopped_) connection->StopReading();
  connection->index_ = all_.size();
  all_.push_back(std::move(connection));
  ++stats_.accepted;
  ++stats_.open;
}

bool Connections::EndTurn() {
  ReleaseReplies();
  bool ran = false;
  for (size_t count = waiting_.size(); count > 0 && waiting_.front()->RetryWrite(); --count) {
    waiting_.pop_front();
    ran = true;
  }
  for (Connection* connection : std::exchange(continuing_, {})) {
    connection->listed_to_continue_ = false;
    connection->Continue();
    ran = true;
  }
  DestroyFinished();
  return ran;
}

void Connections::ReleaseReplies() {
  if (std::exchange(released_sequence_, acknowledged_sequence()) == acknowledged_sequence()) return;
  releasing_.swap(holding_);
  for (Connection* connection : releasing_) {
    connection->listed_as_holding_ = false;
    connection->Settle();
  }
  releasing_.clear();
}

void Connections::StopReading() {
  reading_stopped_ = true;
  for (const auto& connection : all_) connection->StopReading();
}

void Connections::DropUnreadReplies(bool all) {
  for (const auto& connection : all_) {
    if (!connection->CheckStuck() && !(all && connection->send_blocked_)) continue;
    spdlog::warn("a client has not read its replies, and the stop waits for it no longer");
    connection->DropReplies();
  }
}

size_t Connections::read_bytes() const {
  constexpr size_t kMinReadBytes = 128;
  const size_t allowance = max_buffer_bytes_ / 4;
  return std::clamp((allowance - std::min(allowance, parked_bytes_)) / 8, kMinReadBytes,
                    kMaxReadBytes);
}

void Connections::SettleWithOthers(Connection& connection) {
  constexpr size_t kGroup = 16;
  ready_.push_back(&connection);
  if (ready_.size() >= kGroup) SendReady();
}

void Connections::SendReady() {
  for (Connection* connection : ready_) connection->Settle();
  ready_.clear();
}

void Connections::ListAsHolding(Connection& connection) {
  if (!std::exchange(connection.listed_as_holding_, true)) holding_.push_back(&connection);
}

void Connections::ListToContinue(Connection& connection) {
  if (!std::exchange(connection.listed_to_continue_, true)) continuing_.push_back(&connection);
}

void Connections::CountBuffers(Connection& connection) {
  stats_.buffer_bytes -= std::exchange(connection.counted_bytes_,
                                       connection.finished_ ? 0 : connection.buffer_bytes());
  stats_.buffer_bytes += connection.counted_bytes_;
  parked_bytes_ -= std::exchange(connection.counted_parked_bytes_, connection.parked_bytes());
  parked_bytes_ += connection.counted_parked_bytes_;
  if (stats_.buffer_bytes > max_buffer_bytes_ && !enforcing_) [[unlikely]] {
    enforcing_ = true;
    EnforceBufferLimit();
    enforcing_ = false;
  }
}

void Connections::EnforceBufferLimit() {
  for (const auto& connection : all_) {
    connection->FreeEmptyBuffers(0);
    CountBuffers(*connection);
  }
  const std::string reason = fmt::format(
      "the clients' buffers are over their limit of {} MiB, which follows from --memory, and "
      "this client's is the largest",
      max_buffer_bytes_ >> 20);
  const auto own_bytes = [](const auto& connection) {
    return connection->counted_bytes_ - connection->counted_parked_bytes_;
  };
  while (stats_.buffer_bytes > max_buffer_bytes_) {
    Connection& largest = **std::ranges::max_element(all_, {}, own_bytes);
    if (own_bytes(&largest) == 0) break;
    if (std::has_single_bit(++stats_.evicted)) {
      spdlog::warn("disconnected a client, {} so far: {}", stats_.evicted, reason);
    }
    largest.Evict(reason);
    largest.FreeEmptyBuffers(0);
    CountBuffers(largest);
  }
}

void Connections::Finish(Connection& connection) {
  connection.finished_ = true;
  CountBuffers(connection);
  finished_.push_back(&connection);
  --stats_.open;
}

void Connections::DestroyFinished() {
  if (finished_.empty()) return;
  if (std::ranges::any_of(finished_, &Connection::listed_as_holding_)) {
    std::erase_if(holding_, [](const Connection* connection) { return connection->finished_; });
  }
  std::erase_if(continuing_, [](const Connection* connection) { return connection->finished_; });
  for (const Connection* connection : finished_) {
    const size_t index = connection->index_;
    std::swap(all_[index], all_.back());
    all_[index]->index_ = index;
    all_.pop_back();
  }
  finished_.clear();
}

}  // namespace hitd::daemon
