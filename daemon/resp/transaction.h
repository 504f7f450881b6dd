#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "daemon/settings.h"
#include "storage/encoding/byte_buffer.h"
#include "storage/live/watches.h"

namespace hitd::daemon {

// One connection's MULTI and its WATCHes. The requests are queued as the bytes that they came in.
class Transaction {
 public:
  explicit Transaction(Watches& watches) : watches_(watches) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { Unwatch(); }

  bool is_open() const { return open_; }
  // One of its requests was turned down, so none may run.
  bool is_spoiled() const { return spoiled_; }
  std::string_view queued() const { return spoiled_ ? std::string_view() : queued_.view(); }
  size_t held_bytes() const;

  void Open() { open_ = true; }
  void Spoil() { spoiled_ = open_; }
  // Returns false, and spoils it, if it would pass the limits of one request.
  bool Queue(std::string_view request, size_t word_count, const ClientLimits& limits);

  void Watch(const Key& key, const Value& value) { tickets_.push_back(watches_.Watch(key, value)); }
  bool HasWatchedKeyChanged(int64_t now_ms) const;
  void Unwatch();

  // Closes it and unwatches.
  void Reset();
  void Free();

 private:
  Watches& watches_;
  std::vector<Watches::Ticket> tickets_;
  ByteBuffer queued_;
  size_t word_count_ = 0;
  bool open_ = false;
  bool spoiled_ = false;
};

}  // namespace hitd::daemon
