#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <utility>

#include "daemon/memcached/memcached_batch.h"
#include "daemon/net/store_session.h"

namespace hitd::daemon {

// Runs one connection's memcached requests, in order.
class MemcachedSession final : public StoreSession {
 public:
  MemcachedSession(ServerState& server, MemcachedBatch& batch, Outbox& outbox,
                   std::function<void()> resume)
      : StoreSession(server, outbox, std::move(resume)), batch_(batch) {}

  void Reject(std::string_view reason) override;

 private:
  size_t RunBatch(std::string_view input) override;
  std::span<const Key> KeysAhead(std::string_view& input) override;

  bool IsUnfinished(std::string_view input);
  // Returns false if the request has to wait and come again.
  bool Execute(const MemcachedRequest& request, std::string_view later_input);
  size_t TurnAwayBinaryClient();

  MemcachedBatch& batch_;
  bool has_spoken_ = false;
  // Of the request at the start of the input, so that one which trickles in is parsed only once.
  size_t line_bytes_seen_ = 0;
  size_t needed_bytes_ = 0;
  size_t bytes_to_skip_ = 0;
};

}  // namespace hitd::daemon
