#pragma once

#include <span>

#include "client/cli/subcommand.h"

namespace hitd {

// Reads the arguments after the program's name, and runs the subcommand that they choose.
ExitStatus RunCommandLine(const char* help, std::span<const Subcommand> subcommands,
                          std::span<const char* const> arguments);

}  // namespace hitd
