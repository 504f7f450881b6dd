// How a subcommand declares its flags, operands and help. It is plain data, so that only
// command_line.cc pays for compiling CLI11.

#pragma once

#include <absl/status/status.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/invocation.h"

namespace hitd {

// An option if its name starts with a dash ("--min", "-n,--count"), else an operand ("KEY").
struct Parameter {
  enum class Words { kNone, kOne, kMany };

  Parameter Required() &&;
  // What the help calls an option's word: the N of "--min N".
  Parameter Taking(const char* word_name) &&;
  // Names options that are declared before this one.
  Parameter Excluding(std::vector<const char*> options) &&;

  const char* name = "";
  const char* help = "";
  Words words = Words::kOne;
  // Gets each word exactly as typed, or "" for a flag. A failure is a usage error.
  std::function<absl::Status(const std::string& word)> store;
  bool required = false;
  const char* placeholder = "";
  std::vector<const char*> excluded;
};

struct Subcommand {
  const char* name = "";
  const char* summary = "";
  const char* help = "";
  bool prints_csv = false;  // Takes --csv, beside the flags that every subcommand has.
  std::vector<Parameter> parameters;
  // Owns whatever `parameters` store into.
  std::function<ExitStatus(const Invocation&)> run;
};

inline constexpr char kPrefixHelp[] = "Only keys that start with exactly this; * is no wildcard";

// An option without a word, which sets `target` to `value`.
template <typename Target>
Parameter Flag(const char* name, Target& target, Target value, const char* help) {
  return {name, help, Parameter::Words::kNone, [&target, value](const std::string&) {
            target = value;
            return absl::OkStatus();
          }};
}

inline Parameter Flag(const char* name, bool& target, const char* help) {
  return Flag(name, target, true, help);
}

// One word, kept as it is.
template <typename Target>
Parameter Text(const char* name, Target& target, const char* help) {
  return {name, help, Parameter::Words::kOne, [&target](const std::string& word) {
            target = word;
            return absl::OkStatus();
          }};
}

// One word, read by a function like those of operands.h.
template <typename Target, typename Parse>
Parameter Parsed(const char* name, Target& target, Parse* parse, const char* help) {
  return {name, help, Parameter::Words::kOne, [name, &target, parse](const std::string& word) {
            const auto parsed = parse(name, word);
            if (parsed.ok()) target = *parsed;
            return parsed.status();
          }};
}

// Any number of words.
Parameter Texts(const char* name, std::vector<std::string>& target, const char* help);

}  // namespace hitd
