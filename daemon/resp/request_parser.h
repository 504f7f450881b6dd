#pragma once

#include <cstddef>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/settings.h"

namespace hitd::daemon {

// The words of parsed requests, one request after another. They borrow from the input.
struct Words {
  void Clear() {
    list.clear();
    unquoted.clear();
  }

  std::vector<std::string_view> list;
  std::forward_list<std::string> unquoted;  // Holds the words that the input has only in quotes.
};

// How much of an unfinished request has been checked, so that one which trickles in is not read
// again from its start each time.
struct ParseCursor {
  size_t offset = 0;
  size_t words_left = 0;
};

// Splits requests of the Redis protocol, both arrays and inline lines, into words. It allocates
// nothing on the strength of a length that a client announces.
class RequestParser {
 public:
  static constexpr size_t kMaxInlineBytes = size_t{64} << 10;

  enum class Outcome { kComplete, kIncomplete, kMalformed };

  explicit RequestParser(const ClientLimits& limits) : limits_(limits) {}

  // Parses the request that `input` starts with, from `cursor` on, and appends the words that it
  // passes. A complete request ends at `cursor.offset`. It may have no words.
  Outcome Parse(std::string_view input, ParseCursor& cursor, Words& words);

  // After kMalformed.
  const std::string& error() const { return error_; }

 private:
  Outcome ParseArray(std::string_view input, ParseCursor& cursor, Words& words);
  Outcome ParseInline(std::string_view input, ParseCursor& cursor, Words& words);
  Outcome Malformed(std::string_view problem);
  Outcome OverLimit(std::string_view what, size_t limit, std::string_view unit);

  ClientLimits limits_;
  std::string error_;
};

}  // namespace hitd::daemon
