#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "daemon/memcached/memcached_batch.h"
#include "daemon/server_state.h"

namespace hitd::daemon {

// One run of a request. Its keys are resident.
struct MemcachedCall {
  void Line(std::string_view text) const {
    out.EndAt(PutBytes(PutBytes(out.Room(text.size() + 2), text), "\r\n"));
  }

  const MemcachedRequest& request;
  std::span<const Key> keys;
  Keyspace& keyspace;
  ServerState& server;
  ByteBuffer& out;
  size_t max_reply_bytes;
};

// The most that it may log; 0 if it will not write.
size_t MaxRecordBytes(const MemcachedCall& call);

void RunMemcached(const MemcachedCall& call);
// While writes are refused, `gets` still answers. Returns whether it has.
bool RunMemcachedWithoutWriting(const MemcachedCall& call);

}  // namespace hitd::daemon
