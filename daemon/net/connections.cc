#include "daemon/net/connections.h"

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

namespace hitd::daemon {

void Connections::Accept(Descriptor socket, const SessionFactory& make_session) {
  auto connection = std::make_unique<Connection>(*this, std::move(socket), make_session);
  if (vacancies() == 0) {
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

void Connections::DropUnreadReplies() {
  for (const auto& connection : all_) {
    if (connection->send_blocked()) connection->DropReplies();
  }
}

size_t Connections::read_bytes() const {
  constexpr size_t kMinReadBytes = 256;
  return std::clamp(max_buffer_bytes_ / 4 / all_.size(), kMinReadBytes, kMaxReadBytes);
}

void Connections::ListAsHolding(Connection& connection) {
  if (!std::exchange(connection.listed_as_holding_, true)) holding_.push_back(&connection);
}

void Connections::CountBuffers(Connection& connection) {
  stats_.buffer_bytes -= std::exchange(connection.counted_bytes_, connection.buffer_bytes());
  stats_.buffer_bytes += connection.counted_bytes_;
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
      "the clients' buffers are over their limit of {} MiB (an eighth of --memory), and this "
      "client's is the largest",
      max_buffer_bytes_ >> 20);
  while (stats_.buffer_bytes > max_buffer_bytes_) {
    Connection& largest = **std::ranges::max_element(all_, {}, &Connection::buffer_bytes);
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
  connection.input_.Truncate(0);
  connection.FreeEmptyBuffers(0);
  CountBuffers(connection);
  finished_.push_back(&connection);
  --stats_.open;
}

void Connections::DestroyFinished() {
  if (finished_.empty()) return;
  if (std::ranges::any_of(finished_, &Connection::listed_as_holding_)) {
    std::erase_if(holding_, [](const Connection* connection) { return connection->finished_; });
  }
  for (const Connection* connection : finished_) {
    const size_t index = connection->index_;
    std::swap(all_[index], all_.back());
    all_[index]->index_ = index;
    all_.pop_back();
  }
  finished_.clear();
}

}  // namespace hitd::daemon
