#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "daemon/commands/command_table.h"
#include "daemon/resp/request_parser.h"
#include "storage/key.h"

namespace hitd::daemon {

struct Request {
  const Command* command;  // Null if it is unknown.
  bool well_formed;        // If not, it has no keys, and RejectRequest() says why.
  uint32_t first_word;
  uint32_t word_count;
  uint32_t first_key;
  uint32_t key_count;
  uint32_t begin;  // In the input.
  uint32_t end;
};

// A run of requests, parsed and with their keys hashed, so that the keys can be prefetched together
// before any request runs. All connections share one.
class RequestBatch {
 public:
  explicit RequestBatch(const ClientLimits& limits) : parser_(limits) {}

  // Replaces the batch with the requests that `input` starts with. They borrow from it. Returns
  // what stands at end(): kComplete means that it was not looked at.
  RequestParser::Outcome Fill(std::string_view input, Space database) {
    return Fill(input, database, kBatchWords);
  }
  // The same for all of `input`, whose requests are whole and well formed.
  void FillWith(std::string_view input, Space database) { Fill(input, database, SIZE_MAX); }

  // Whether `input` still starts with an unfinished request, of which `cursor` has seen a part.
  bool IsUnfinished(std::string_view input, ParseCursor& cursor);

  std::span<const Request> requests() const { return requests_; }
  std::span<const Key> keys() const { return keys_; }
  Arguments ArgumentsOf(const Request& request) const {
    return {words_.list.data() + request.first_word, request.word_count};
  }
  std::span<const Key> KeysOf(const Request& request) const {
    return {keys_.data() + request.first_key, request.key_count};
  }

  // The most that a well-formed request may log; 0 if it never writes.
  size_t MaxRecordBytes(const Request& request) const {
    const Command& command = *request.command;
    if (!command.Has(Command::kWrite)) return 0;
    const bool wraps = command.Has(Command::kWrapsCommand);
    const Arguments arguments = ArgumentsOf(request).subspan(wraps ? kWrappedCommandAt : 0);
    const Command& inner = wraps ? *FindCommand(arguments[0]) : command;
    const bool logs_more = inner.logs_more != nullptr && inner.logs_more(arguments, wraps);
    return request.end - request.begin +
           std::max(request.key_count, 1U) * Keyspace::kMaxLoggedBytesPerKey +
           (logs_more ? Command::kMaxUnstatedBytes : 0);
  }

  size_t end() const { return end_; }
  const ParseCursor& cursor() const { return cursor_; }         // After kIncomplete.
  const std::string& error() const { return parser_.error(); }  // After kMalformed.

  // Gives back the memory that a huge request took.
  void Shrink();

 private:
  // Enough to hide the latency of memory, and few enough to stay in the first-level cache.
  static constexpr size_t kBatchWords = 128;

  RequestParser::Outcome Fill(std::string_view input, Space database, size_t max_words);

  RequestParser parser_;
  Words words_;
  std::vector<Key> keys_;
  std::vector<Request> requests_;
  size_t end_ = 0;
  ParseCursor cursor_;
};

}  // namespace hitd::daemon
