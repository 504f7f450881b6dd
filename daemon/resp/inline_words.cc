#include "daemon/resp/inline_words.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>

namespace hitd::daemon {
namespace {

bool IsBlank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
bool IsQuote(char c) { return c == '"' || c == '\''; }

// `rest` starts after a backslash.
char TakeEscape(std::string_view& rest) {
  uint8_t byte = 0;
  if (rest.size() >= 3 && rest[0] == 'x' &&
      std::from_chars(&rest[1], rest.data() + 3, byte, 16).ptr == rest.data() + 3) {
    rest.remove_prefix(3);
    return static_cast<char>(byte);
  }
  const char letter = rest[0];
  rest.remove_prefix(1);
  const size_t known = std::string_view("nrtba").find(letter);
  return known == std::string_view::npos ? letter : "\n\r\t\b\a"[known];
}

// `rest` starts at the opening quote.
bool TakeQuoted(std::string_view& rest, std::string& word) {
  const char quote = rest[0];
  for (rest.remove_prefix(1); !rest.empty();) {
    const char c = rest[0];
    rest.remove_prefix(1);
    if (c == quote) return rest.empty() || IsBlank(rest[0]);
    const bool escapes = c == '\\' && !rest.empty() && (quote == '"' || rest[0] == quote);
    word += escapes ? TakeEscape(rest) : c;
  }
  return false;
}

}  // namespace

bool SplitInlineWords(std::string_view line, Words& words) {
  while (true) {
    while (!line.empty() && IsBlank(line[0])) line.remove_prefix(1);
    if (line.empty()) return true;
    const auto* stop = std::ranges::find_if(line, [](char c) { return IsBlank(c) || IsQuote(c); });
    std::string_view word(line.begin(), stop);
    line.remove_prefix(word.size());
    if (!line.empty() && IsQuote(line[0])) {
      std::string& unquoted = words.unquoted.emplace_front(word);
      if (!TakeQuoted(line, unquoted)) return false;
      word = unquoted;
    }
    words.list.push_back(word);
  }
}

}  // namespace hitd::daemon
