#pragma once

#include <vector>

#include "client/cli/subcommand.h"

namespace hitd {

// Appends history, top, sum and watch.
void DeclareViewSubcommands(std::vector<Subcommand>& subcommands);

}  // namespace hitd
