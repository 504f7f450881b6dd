#include "storage/query/glob.h"

#include <algorithm>

namespace hitd {
namespace {

// `pattern` starts after the `[`. A class that is never closed runs to the end.
bool TakeClass(std::string_view& pattern, char byte) {
  const bool negated = pattern.starts_with('^');
  if (negated) pattern.remove_prefix(1);
  bool found = false;
  while (!pattern.empty() && pattern[0] != ']') {
    if (pattern[0] == '\\' && pattern.size() >= 2) {
      found |= pattern[1] == byte;
      pattern.remove_prefix(2);
    } else if (pattern.size() >= 3 && pattern[1] == '-') {
      found |= std::min(pattern[0], pattern[2]) <= byte && byte <= std::max(pattern[0], pattern[2]);
      pattern.remove_prefix(3);
    } else {
      found |= pattern[0] == byte;
      pattern.remove_prefix(1);
    }
  }
  if (!pattern.empty()) pattern.remove_prefix(1);
  return found != negated;
}

char TakeLiteral(std::string_view& pattern) {
  if (pattern[0] == '\\' && pattern.size() >= 2) pattern.remove_prefix(1);
  const char byte = pattern[0];
  pattern.remove_prefix(1);
  return byte;
}

// Takes one element other than `*`, and returns whether it matches.
bool TakeElement(std::string_view& pattern, char byte) {
  const char first = pattern[0];
  if (first != '?' && first != '[') return TakeLiteral(pattern) == byte;
  pattern.remove_prefix(1);
  return first == '?' || TakeClass(pattern, byte);
}

}  // namespace

// On a mismatch only the last `*` takes one more byte, so the time never grows exponentially.
bool MatchesGlob(std::string_view pattern, std::string_view name) {
  bool has_star = false;
  std::string_view pattern_after_star;
  std::string_view name_after_star;
  while (!name.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      if (pattern.empty()) return true;
      has_star = true;
      pattern_after_star = pattern;
      name_after_star = name;
    } else if (!pattern.empty() && TakeElement(pattern, name[0])) {
      name.remove_prefix(1);
    } else if (has_star) {
      name_after_star.remove_prefix(1);
      pattern = pattern_after_star;
      name = name_after_star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

std::string GlobPrefix(std::string_view pattern) {
  std::string prefix;
  while (!pattern.empty() && pattern[0] != '*' && pattern[0] != '?' && pattern[0] != '[') {
    prefix += TakeLiteral(pattern);
  }
  return prefix;
}

}  // namespace hitd
