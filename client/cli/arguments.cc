#include "client/cli/arguments.h"

#include <string_view>

namespace hitd {
namespace {

constexpr char kMark = '\x1f';

bool IsSpecialToParser(std::string_view word) {
  return word.empty() || word == "++" || word == "%%" || word.starts_with('[') ||
         word.starts_with('{') || word.starts_with(kMark);
}

}  // namespace

std::vector<std::string> MarkLiterals(std::span<const char* const> arguments) {
  std::vector<std::string> words;
  bool flags_ended = false;
  for (const std::string_view word : arguments) {
    if (word == "--" && !flags_ended) {
      flags_ended = true;
    } else {
      words.emplace_back(flags_ended || IsSpecialToParser(word) ? 1 : 0, kMark).append(word);
    }
  }
  return words;
}

std::string Unmarked(std::string argument) {
  if (argument.starts_with(kMark)) argument.erase(argument.begin());
  return argument;
}

std::string WithoutMarks(std::string message) {
  std::erase(message, kMark);
  return message;
}

}  // namespace hitd
