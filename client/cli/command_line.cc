#include "client/cli/command_line.h"

#include <fcntl.h>
#include <unistd.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <sstream>
#include <string>
#include <vector>

#include "client/cli/arguments.h"

namespace hitd {
namespace {

// The socket would otherwise take a closed stream's number, and be sent the output. Opened the
// wrong way round, the stand-in fails every use as the closed stream would.
void OccupyClosedStandardStreams() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

CLI::Option* NewOption(CLI::App& app, const Parameter& parameter) {
  const auto store = [keep = parameter.store](const std::string& word) {
    const absl::Status kept = keep(Unmarked(word));
    if (!kept.ok()) throw CLI::ValidationError(std::string(kept.message()));
  };
  if (parameter.words == Parameter::Words::kNone) {
    return app.add_flag_callback(
        parameter.name, [store] { store(""); }, parameter.help);
  }
  if (parameter.words == Parameter::Words::kOne) {
    return app.add_option_function<std::string>(parameter.name, store, parameter.help);
  }
  return app.add_option_function<std::vector<std::string>>(
      parameter.name, [store](const auto& words) { std::ranges::for_each(words, store); },
      parameter.help);
}

void Declare(CLI::App& app, const Parameter& parameter) {
  CLI::Option* option = NewOption(app, parameter);
  option->type_name(parameter.placeholder)->required(parameter.required);
  for (const char* other : parameter.excluded) option->excludes(app.get_option(other));
}

void DeclareSharedFlags(CLI::App& app, const Program& program, Invocation& invocation,
                        bool with_csv) {
  for (const Parameter& parameter : program.shared) Declare(app, parameter);
  Declare(app, Flag("--json", invocation.json, "Print JSON, for errors too"));
  if (with_csv) Declare(app, Flag("--csv", invocation.csv, "Print CSV, safe for a spreadsheet"));
}

std::string ChosenName(const CLI::App& app) {
  return app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name();
}

}  // namespace

ExitStatus RunCommandLine(const Program& program, Invocation& invocation,
                          std::span<const char* const> arguments) {
  OccupyClosedStandardStreams();
  const std::vector<std::string> words = MarkLiterals(arguments);
  const std::vector<Subcommand>& subcommands = program.subcommands;
  CLI::App app(program.summary, program.name);
  app.footer(program.help);
  app.set_version_flag("--version", std::string(program.name) + " " HITD_VERSION);
  app.require_subcommand(0, 1);
  DeclareSharedFlags(app, program, invocation, true);
  for (const Subcommand& each : subcommands) {
    CLI::App* part = app.add_subcommand(each.name, each.summary)->footer(each.help);
    // Declaring options takes a good part of a short run, and only a named subcommand needs them.
    if (std::ranges::count(words, each.name) == 0) continue;
    DeclareSharedFlags(*part, program, invocation, each.prints_csv);
    for (const Parameter& parameter : each.parameters) Declare(*part, parameter);
  }

  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    std::ostringstream help_or_version;
    app.exit(request, help_or_version);
    return PrintResult(help_or_version.str());
  } catch (const CLI::ParseError& error) {
    // Parsing may have stopped short of the flag.
    invocation.json = std::ranges::count(words, "--json") > 0;
    invocation.subcommand = ChosenName(app);
    return invocation.FailUsage(WithoutMarks(error.what()));
  }

  invocation.subcommand = ChosenName(app);
  const auto chosen = std::ranges::find_if(
      subcommands, [&](const Subcommand& each) { return invocation.subcommand == each.name; });
  if (chosen == subcommands.end()) return invocation.FailUsage("a subcommand is required");
  if (invocation.csv && invocation.json) return invocation.FailUsage("--csv excludes --json");
  if (invocation.csv && !chosen->prints_csv) {
    return invocation.FailUsage("this subcommand prints no CSV; use --json");
  }
  return chosen->run(invocation);
}

}  // namespace hitd
