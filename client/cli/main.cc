// The `hit` program. Each group of subcommands declares its own flags and help.

#include "client/cli/command_line.h"
#include "client/cli/key_subcommands.h"
#include "client/cli/operands.h"
#include "client/cli/transfer/subcommands.h"
#include "client/cli/view_subcommands.h"

namespace hitd {
namespace {

constexpr char kHelp[] = R"(Examples:
  hit add signups                          count one
  hit add stock:42 -3                      take three off
  cut -d' ' -f7 access.log | hit add -     count each line
  hit get signups stock:42                 show totals
  hit history signups --since 1h           chart the hits of each minute
  hit top page: --since today              rank counters
  hit watch                                see the busiest ones live
  hit add seats:7 --max 20                 count one, unless that makes over 20
  hit set job:9 $$ --if-absent --ttl 1h    claim something once
  hit limit mail:ann 3 day && send-mail    at most three a day
  hit --db 2 list session:                 look around

Output is a table on a terminal, and one plain value a line in a pipe.
Put -- before keys that start with a dash.
Exit status: 0 done, 1 a limit or condition said no, 2 any error.)";

Program Hit(Invocation& invocation) {
  Program hit = {
      .name = "hit", .summary = "Count events in hitd, and read the totals.", .help = kHelp};
  hit.shared = {
      Parsed("--socket", invocation.socket, ParseSocketPath,
             "Default: $HITD_SOCKET, the user's, the system's")
          .Taking("PATH"),
      Parsed("--db", invocation.database, ParseDatabase, "The database, 0 to 15; by default, 0")
          .Taking("N"),
  };
  DeclareKeySubcommands(hit.subcommands);
  DeclareViewSubcommands(hit.subcommands);
  DeclareTransferSubcommands(hit.subcommands);
  return hit;
}

}  // namespace
}  // namespace hitd

int main(int argc, char** argv) {
  hitd::Invocation invocation;
  return static_cast<int>(
      hitd::RunCommandLine(hitd::Hit(invocation), invocation, {argv + 1, argv + argc}));
}
