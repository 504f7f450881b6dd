#pragma once

#include <vector>

#include "client/cli/subcommand.h"

namespace hitd {

// Appends add, set, limit, get, list, delete and status.
void DeclareKeySubcommands(std::vector<Subcommand>& subcommands);

}  // namespace hitd
