#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "daemon/settings.h"
#include "storage/key.h"

namespace hitd::daemon {

inline constexpr std::string_view kTooLarge = "SERVER_ERROR object too large for cache";

enum class Verb : uint8_t {
  kRejected,
  kGet,
  kGets,
  kGat,
  kGats,
  kSet,
  kAdd,
  kReplace,
  kAppend,
  kPrepend,
  kCas,
  kIncr,
  kDecr,
  kTouch,
  kDelete,
  kFlushAll,
  kStats,
  kVersion,
  kVerbosity,
  kQuit,
};

struct MemcachedRequest {
  Verb verb = Verb::kRejected;
  bool noreply = false;
  uint32_t flags = 0;
  int32_t expiry = 0;     // Or flush_all's delay.
  uint64_t number = 0;    // An amount, or the version that cas expects.
  std::string_view data;  // Or for kRejected, the line to reply.
  uint32_t first_key = 0;
  uint32_t key_count = 0;
  size_t begin = 0;
  size_t end = 0;  // A rejected request's may lie past the input: its data is to be skipped.
};

// A run of requests in memcached's text protocol, parsed and with their keys hashed. All
// connections share one.
class MemcachedBatch {
 public:
  // What stands at end().
  struct Rest {
    enum class Is { kUnseen, kUnfinishedLine, kUnfinishedData, kOverlongLine };

    Is is = Is::kUnseen;
    size_t needed_bytes = 0;  // For kUnfinishedData: the request's whole size.
  };

  MemcachedBatch(const ClientLimits& limits, Space database)
      : limits_(limits), database_(database) {}

  // A `get` of many keys is one line.
  size_t max_line_bytes() const { return limits_.arguments; }

  // Replaces the batch with the requests that `input` starts with. They borrow from it.
  Rest Fill(std::string_view input);

  std::span<const MemcachedRequest> requests() const { return requests_; }
  std::span<const Key> keys() const { return keys_; }
  std::span<const Key> KeysOf(const MemcachedRequest& request) const {
    return {keys_.data() + request.first_key, request.key_count};
  }
  size_t end() const { return end_; }

 private:
  using Words = std::span<const std::string_view>;

  // These return the line to reply if the request is wrong, or nothing.
  std::string_view ParseLine(std::string_view line, MemcachedRequest& request);
  std::string_view ParseRetrieval(Words words, MemcachedRequest& request);
  std::string_view ParseStorage(Words words, MemcachedRequest& request);
  std::string_view ParseOnOneKey(Words words, MemcachedRequest& request);
  bool AddKey(std::string_view name);

  ClientLimits limits_;
  Space database_;
  std::vector<std::string_view> words_;
  std::vector<Key> keys_;
  std::vector<MemcachedRequest> requests_;
  size_t end_ = 0;
};

}  // namespace hitd::daemon
