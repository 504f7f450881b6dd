// The subcommands. Each has a file of its own; its flags and help are in a *_subcommands.cc.

#pragma once

#include <string>
#include <vector>

#include "client/cli/invocation.h"

namespace hitd {

// hit add KEY [N]
ExitStatus RunAdd(const Invocation& invocation, const std::string& key, int64_t delta,
                  const AddOptions& options);

// hit add -
ExitStatus RunAddLines(const Invocation& invocation);

// hit set KEY VALUE, where - stands for stdin
ExitStatus RunSet(const Invocation& invocation, const std::string& key, const std::string& operand,
                  const SetOptions& options);

// hit limit KEY MAX WINDOW
ExitStatus RunLimit(const Invocation& invocation, const ActionLimit& limit,
                    const AttemptOptions& options);

// hit list [PREFIX]
ExitStatus RunList(const Invocation& invocation, const std::string& prefix);

// hit get KEY...
ExitStatus RunGet(const Invocation& invocation, const std::vector<std::string>& keys);

// hit delete KEY...
ExitStatus RunDelete(const Invocation& invocation, const std::vector<std::string>& keys);

// hit status
ExitStatus RunStatus(const Invocation& invocation);

}  // namespace hitd
