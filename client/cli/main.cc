// The `hit` program: its subcommands, their flags and their help. The only file that uses CLI11.

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <CLI/CLI.hpp>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "client/cli/arguments.h"
#include "client/cli/commands.h"

namespace hitd {
namespace {

constexpr char kHelp[] = R"(Examples:
  hit add signups                          count one
  hit add stock:42 -3                      take three off
  cut -d' ' -f7 access.log | hit add -     count each line
  hit get signups stock:42                 show totals

Output is a table on a terminal, and one plain value a line in a pipe.
Put -- before keys that start with a dash.
Exit status: 0 done, 1 a limit or condition said no, 2 any error.)";

constexpr char kAddHelp[] = R"(Examples:
  hit add signups
  hit add stock:42 -3
  tail -F access.log | stdbuf -oL cut -d' ' -f7 | hit add -

`hit add -` skips blank lines and prints how many hits it counted. If it stops
early, it says how many lines are counted, so that you can resume after them.)";

constexpr char kGetHelp[] = R"(Examples:
  hit get signups /index.html
  hit get --json -- -key-with-a-dash)";

constexpr char kDeleteHelp[] = R"(Example:
  hit delete signups stock:42)";

constexpr char kStatusHelp[] = R"(Examples:
  hit status
  hit status --json | jq .log_bytes

Exits with 2 if hitd cannot be reached or is refusing writes.)";

class CommandLine {
 public:
  CommandLine() {
    app_.footer(kHelp);
    app_.set_version_flag("--version", "hit " HITD_VERSION);
    app_.require_subcommand(0, 1);
    AddSharedFlags(app_);
    DefineAdd();
    DefineGet();
    DefineDelete();
    DefineStatus();
  }

  ExitStatus Run(const std::vector<std::string>& words) {
    try {
      app_.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::Success& request) {
      std::ostringstream help_or_version;
      app_.exit(request, help_or_version);
      return PrintResult(help_or_version.str());
    } catch (const CLI::ParseError& error) {
      // Parsing may have stopped short of the flag.
      invocation_.json = std::ranges::count(words, "--json") > 0;
      return FailUsage(WithoutMarks(error.what()));
    }
    if (app_.get_subcommands().empty()) return FailUsage("a subcommand is required");
    return actions_.at(app_.get_subcommands().front())();
  }

 private:
  void DefineAdd() {
    CLI::App* add = Define("add", "Add to a counter and print its new total", kAddHelp, [this] {
      if (key_ != "-") return RunAdd(invocation_, key_, amount_.value_or("1"));
      if (amount_) return FailUsage("`hit add -` adds 1 for each line, and takes no N");
      return RunAddLines(invocation_);
    });
    AddText(*add, "KEY", key_, "The counter, or - to read one key a line from stdin")->required();
    AddText(*add, "N", amount_, "How much to add: a whole number, 1 unless given");
  }

  void DefineGet() {
    CLI::App* get = Define("get", "Print totals (0 for a counter never hit)", kGetHelp,
                           [this] { return RunGet(invocation_, keys_); });
    AddKeys(*get);
  }

  void DefineDelete() {
    CLI::App* remove = Define("delete", "Delete counters and print how many existed", kDeleteHelp,
                              [this] { return RunDelete(invocation_, keys_); });
    AddKeys(*remove);
  }

  void DefineStatus() {
    Define("status", "Show how the daemon is doing", kStatusHelp,
           [this] { return RunStatus(invocation_); });
  }

  CLI::App* Define(const char* name, const char* summary, const char* help,
                   std::function<ExitStatus()> action) {
    CLI::App* subcommand = app_.add_subcommand(name, summary)->footer(help);
    AddSharedFlags(*subcommand);
    actions_[subcommand] = std::move(action);
    return subcommand;
  }

  void AddSharedFlags(CLI::App& app) {
    AddText(app, "--socket", invocation_.socket, "Default: $HITD_SOCKET, the user's, the system's")
        ->type_name("PATH")
        // An unset shell variable must not send hits to some other daemon.
        ->check([](const std::string& word) {
          return Unmarked(word).empty() ? "the path is empty" : "";
        });
    app.add_flag("--json", invocation_.json, "Print JSON, for errors too");
  }

  // An option or operand of one word, which reaches `target` exactly as typed.
  template <typename Target>
  static CLI::Option* AddText(CLI::App& app, const char* name, Target& target, const char* help) {
    const auto store = [&target](const std::string& word) { target = Unmarked(word); };
    return app.add_option_function<std::string>(name, store, help)->type_name("");
  }

  void AddKeys(CLI::App& app) {
    const auto store = [this](const std::vector<std::string>& words) {
      for (const std::string& word : words) keys_.push_back(Unmarked(word));
    };
    app.add_option_function<std::vector<std::string>>("KEY", store, "The counters")
        ->type_name("")
        ->required();
  }

  ExitStatus FailUsage(const std::string& cause) const {
    const std::vector<CLI::App*> chosen = app_.get_subcommands();
    if (chosen.empty()) return invocation_.Fail(fmt::format("{}\nSee `hit --help`.", cause));
    return invocation_.Fail(fmt::format("{}\nSee `hit {} --help`.", cause, chosen[0]->get_name()));
  }

  CLI::App app_{"Count events in hitd, and read the totals.", "hit"};
  std::map<const CLI::App*, std::function<ExitStatus()>> actions_;
  Invocation invocation_;
  std::string key_;
  std::optional<std::string> amount_;
  std::vector<std::string> keys_;
};

// The socket would otherwise take a closed stream's number, and be sent the output. Opened the
// wrong way round, the stand-in fails every use as the closed stream would.
void OccupyClosedStandardStreams() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace
}  // namespace hitd

int main(int argc, char** argv) {
  hitd::OccupyClosedStandardStreams();
  return static_cast<int>(hitd::CommandLine().Run(hitd::MarkLiterals({argv + 1, argv + argc})));
}
