#pragma once

#include <string>

#include "client/cli/invocation.h"

namespace hitd {

// hit export [PREFIX]. An empty path is stdout.
ExitStatus RunExport(const Invocation& invocation, const std::string& prefix,
                     const std::string& path);

}  // namespace hitd
