#pragma once

#include <array>
#include <cstdint>

#include <absl/container/flat_hash_map.h>

#include "storage/key.h"
#include "storage/value.h"

namespace hitd {

// Tells whether keys have changed since they were read, whether or not they have stayed in memory.
// Keys are told apart by their hashes: a collision would only make a caller try again.
class Watches {
 public:
  struct Ticket {
    uint64_t id;
    uint64_t changes;
    uint64_t removals;
    int64_t expires_at_ms;
    Space space;
    bool existed;
  };

  // `value` is the key's at this moment. Every ticket must be released.
  Ticket Watch(const Key& key, const Value& value) {
    Watched& watched = watched_[IdOf(key)];
    ++watched.tickets;
    return {
        IdOf(key), watched.changes, Removals(watched, key.space), value.attributes.expires_at_ms,
        key.space, value.exists()};
  }

  void Release(const Ticket& ticket) {
    const auto found = watched_.find(ticket.id);
    if (--found->second.tickets == 0) watched_.erase(found);
  }

  bool HasChanged(const Ticket& ticket, int64_t now_ms) const {
    const bool expired = ticket.expires_at_ms != 0 && ticket.expires_at_ms < now_ms;
    const Watched& watched = watched_.at(ticket.id);
    return watched.changes != ticket.changes || expired ||
           (ticket.existed && Removals(watched, ticket.space) != ticket.removals);
  }

  void Touch(const Key& key) {
    if (!watched_.empty()) [[unlikely]] {
      TouchIfWatched(key);
    }
  }
  // These two are changes only to those who saw the key exist.
  void TouchAll(Space space) { ++flushes_[space]; }
  void TouchExpired(const Key& key) {
    if (const auto found = watched_.find(IdOf(key)); found != watched_.end()) {
      ++found->second.expiries;
    }
  }

 private:
  struct Watched {
    uint64_t tickets = 0;
    uint64_t changes = 0;
    uint64_t expiries = 0;
  };

  static uint64_t IdOf(const Key& key) { return key.hash + key.space; }
  uint64_t Removals(const Watched& watched, Space space) const {
    return watched.expiries + flushes_[space];
  }

  [[gnu::noinline]] void TouchIfWatched(const Key& key) {
    if (const auto found = watched_.find(IdOf(key)); found != watched_.end())
      ++found->second.changes;
  }

  absl::flat_hash_map<uint64_t, Watched> watched_;
  std::array<uint64_t, kSpaceCount> flushes_{};
};

}  // namespace hitd
