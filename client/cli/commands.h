// The subcommands. Each has a file of its own, and its flags and help are in command_line.cc.

#pragma once

#include <string>
#include <vector>

#include "client/cli/invocation.h"

namespace hitd {

// hit add KEY [N]
ExitStatus RunAdd(const Invocation& invocation, const std::string& key, const std::string& amount);

// hit add -
ExitStatus RunAddLines(const Invocation& invocation);

// hit get KEY...
ExitStatus RunGet(const Invocation& invocation, const std::vector<std::string>& keys);

// hit delete KEY...
ExitStatus RunDelete(const Invocation& invocation, const std::vector<std::string>& keys);

// hit status
ExitStatus RunStatus(const Invocation& invocation);

}  // namespace hitd
