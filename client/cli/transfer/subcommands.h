#pragma once

#include <vector>

#include "client/cli/subcommand.h"

namespace hitd {

// Appends export and import.
void DeclareTransferSubcommands(std::vector<Subcommand>& subcommands);

}  // namespace hitd
