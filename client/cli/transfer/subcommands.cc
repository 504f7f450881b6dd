#include "client/cli/transfer/subcommands.h"

namespace hitd {

void DeclareTransferSubcommands(std::vector<Subcommand>& /*subcommands*/) {}

}  // namespace hitd
