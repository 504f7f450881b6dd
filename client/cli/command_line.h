#pragma once

#include <span>
#include <vector>

#include "client/cli/subcommand.h"

namespace hitd {

struct Program {
  const char* name = "";
  const char* summary = "";
  const char* help = "";
  // Beside --json and --csv, the options that go before or after any subcommand.
  std::vector<Parameter> shared;
  std::vector<Subcommand> subcommands;
};

// Reads the arguments after the program's name, and runs the subcommand that they choose. The
// shared options may store into `invocation`.
ExitStatus RunCommandLine(const Program& program, Invocation& invocation,
                          std::span<const char* const> arguments);

}  // namespace hitd
