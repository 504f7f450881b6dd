#include "daemon/resp/request_parser.h"

#include <cstdint>
#include <cstring>

#include <fmt/format.h>

#include "daemon/resp/inline_words.h"

namespace hitd::daemon {
namespace {

using Outcome = RequestParser::Outcome;

bool IsLineEnd(const char* at) { return std::memcmp(at, "\r\n", 2) == 0; }

// Reads digits and a line end, and moves `next` past them.
inline Outcome ParseLength(const char*& next, const char* end, size_t& length) {
  constexpr ptrdiff_t kMaxDigits = 19;
  const char* at = next;
  length = 0;
  for (; at < end && static_cast<uint8_t>(*at - '0') < 10; ++at) length = length * 10 + (*at - '0');
  if (at - next > kMaxDigits) return Outcome::kMalformed;
  if (end - at < 2) return at == end || *at == '\r' ? Outcome::kIncomplete : Outcome::kMalformed;
  if (at == next || !IsLineEnd(at)) return Outcome::kMalformed;
  next = at + 2;
  return Outcome::kComplete;
}

}  // namespace

Outcome RequestParser::Parse(std::string_view input, ParseCursor& cursor, Words& words) {
  if (input.empty()) return Outcome::kIncomplete;
  if (input[0] == '*') [[likely]] {
    return ParseArray(input, cursor, words);
  }
  return ParseInline(input, cursor, words);
}

Outcome RequestParser::ParseArray(std::string_view input, ParseCursor& cursor, Words& words) {
  const char* const end = input.data() + input.size();
  const char* next = input.data() + cursor.offset;
  size_t words_left = cursor.words_left;
  if (cursor.offset == 0) {
    const Outcome outcome = ParseLength(++next, end, words_left);
    if (outcome == Outcome::kMalformed) return Malformed("invalid multibulk length");
    if (outcome == Outcome::kIncomplete) return outcome;
    if (words_left > limits_.arguments)
      return OverLimit("a request", limits_.arguments, "arguments");
  }
  for (; words_left > 0 && next < end; --words_left) {
    if (*next != '$') return Malformed(fmt::format("expected '$', got '{}'", *next));
    const char* word = next + 1;
    size_t size = 0;
    const Outcome outcome = ParseLength(word, end, size);
    if (outcome == Outcome::kMalformed) return Malformed("invalid bulk length");
    if (outcome == Outcome::kIncomplete) break;
    if (size > limits_.value_bytes) return OverLimit("a value", limits_.value_bytes, "bytes");
    if (word - input.data() + size > limits_.request_bytes) {
      return OverLimit("a request", limits_.request_bytes, "bytes");
    }
    if (static_cast<size_t>(end - word) < size + 2) break;
    if (!IsLineEnd(word + size)) return Malformed("a bulk string is longer than its stated length");
    words.list.emplace_back(word, size);
    next = word + size + 2;
  }
  cursor = {static_cast<size_t>(next - input.data()), words_left};
  return words_left == 0 ? Outcome::kComplete : Outcome::kIncomplete;
}

Outcome RequestParser::ParseInline(std::string_view input, ParseCursor& cursor, Words& words) {
  const size_t line_size = input.substr(0, kMaxInlineBytes + 1).find('\n', cursor.offset);
  if (line_size == std::string_view::npos) {
    if (input.size() > kMaxInlineBytes)
      return OverLimit("an inline request", kMaxInlineBytes, "bytes");
    cursor.offset = input.size();
    return Outcome::kIncomplete;
  }
  if (!SplitInlineWords(input.substr(0, line_size), words)) {
    return Malformed("unbalanced quotes in request");
  }
  cursor.offset = line_size + 1;
  return Outcome::kComplete;
}

[[gnu::cold]] Outcome RequestParser::Malformed(std::string_view problem) {
  error_ = fmt::format("Protocol error: {}", problem);
  return Outcome::kMalformed;
}

[[gnu::cold]] Outcome RequestParser::OverLimit(std::string_view what, size_t limit,
                                               std::string_view unit) {
  return Malformed(fmt::format("{} is over the limit of {} {}", what, limit, unit));
}

}  // namespace hitd::daemon
