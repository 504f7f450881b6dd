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
#include "client/cli/operands.h"

namespace hitd {
namespace {

constexpr char kHelp[] = R"(Examples:
  hit add signups                          count one
  hit add stock:42 -3                      take three off
  cut -d' ' -f7 access.log | hit add -     count each line
  hit get signups stock:42                 show totals
  hit add seats:7 --max 20                 count one, unless that makes over 20
  hit set job:9 $$ --if-absent --ttl 1h    claim something once
  hit limit mail:ann 3 day && send-mail    at most three a day
  hit --db 2 list session:                 look around

Output is a table on a terminal, and one plain value a line in a pipe.
Put -- before keys that start with a dash.
Exit status: 0 done, 1 a limit or condition said no, 2 any error.)";

constexpr char kAddHelp[] = R"(Examples:
  hit add signups
  hit add stock:42 -3
  hit add stock:42 -3 --min 0
  hit add logins:ann --max 5 --ttl 1h
  tail -F access.log | stdbuf -oL cut -d' ' -f7 | hit add -

An add that would cross --min or --max changes nothing, prints the total as it
is, and exits with 1.

`hit add -` skips blank lines and prints how many hits it counted. If it stops
early, it says how many lines are counted, so that you can resume after them.)";

constexpr char kGetHelp[] = R"(Examples:
  hit get signups /index.html
  hit get avatar:ann > ann.png
  hit get --json -- -key-with-a-dash

In a pipe, one key's value comes as its exact bytes, with no newline added.)";

constexpr char kSetHelp[] = R"(Examples:
  hit set motd 'Back at noon' --ttl 1h30m
  hit set avatar:ann - < ann.png
  hit set job:9 $$ --if-absent --ttl 10m && run-job 9
  hit set state:9 done --if-equal running

Exits with 1, storing nothing, if the condition says no.)";

constexpr char kListHelp[] = R"(Examples:
  hit list
  hit list stock: --json | jq .total
  hit list session: | xargs -rd '\n' hit delete --

A pipe gets one key a line, and --json one object a line.)";

constexpr char kLimitHelp[] = R"(Examples:
  hit limit alerts 5 10m && send-alert
  hit limit gifts:ann 3 day --zone Europe/Berlin
  hit limit upload:ann 1000 1h --cost 250 --peek

Exits with 0 if allowed, and with 1 if denied, saying when to retry. A denied
attempt is not counted. A pipe gets how many are left. `hit delete` resets it.)";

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
    DefineSet();
    DefineLimit();
    DefineGet();
    DefineList();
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
      if (add_.min && add_.max && add_.min > add_.max) return FailUsage("--min is above --max");
      if (key_ != "-") return RunAdd(invocation_, key_, amount_.value_or(1), add_);
      if (amount_) return FailUsage("`hit add -` adds 1 for each line, and takes no N");
      if (add_.min || add_.max || add_.ttl) {
        return FailUsage("`hit add -` takes no --min, --max or --ttl; they are for a single KEY");
      }
      return RunAddLines(invocation_);
    });
    AddText(*add, "KEY", key_, "The counter, or - to read one key a line from stdin")->required();
    AddParsed(*add, "N", amount_, ParseWholeNumber,
              "How much to add: a whole number, 1 unless given");
    AddParsed(*add, "--min", add_.min, ParseWholeNumber, "Refuse to end below this")
        ->type_name("N");
    AddParsed(*add, "--max", add_.max, ParseWholeNumber, "Refuse to end above this")
        ->type_name("N");
    AddParsed(*add, "--ttl", add_.ttl, ParseTimeSpan,
              "Expire after 90s, 1h30m, 7d..., unless already due to")
        ->type_name("DURATION");
  }

  void DefineSet() {
    using When = SetOptions::When;
    CLI::App* set = Define("set", "Store a value, if a condition holds", kSetHelp,
                           [this] { return RunSet(invocation_, key_, value_, set_); });
    AddText(*set, "KEY", key_, "Where to store it")->required();
    AddText(*set, "VALUE", value_, "Any bytes, or - to read them from stdin")->required();
    CLI::Option* ttl = AddParsed(*set, "--ttl", set_.ttl, ParseTimeSpan,
                                 "Expire after 90s, 1h30m, 7d...; by default, never")
                           ->type_name("DURATION");
    set->add_flag("--keep-ttl", set_.keep_ttl, "Keep the key's expiry")->excludes(ttl);
    CLI::Option* absent = set->add_flag_callback(
        "--if-absent", [this] { set_.when = When::kAbsent; }, "Only if the key does not exist");
    CLI::Option* present =
        set->add_flag_callback(
               "--if-present", [this] { set_.when = When::kPresent; }, "Only if it exists")
            ->excludes(absent);
    AddText(*set, "--if-equal", set_.expected, "Only if it holds exactly this")
        ->type_name("OLD")
        ->each([this](const std::string&) { set_.when = When::kEqual; })
        ->excludes(absent, present);
  }

  void DefineLimit() {
    CLI::App* limit = Define("limit", "Allow at most MAX actions in a window", kLimitHelp,
                             [this] { return RunLimit(invocation_, limit_, attempt_); });
    AddText(*limit, "KEY", limit_.key, "The limit's name")->required();
    AddParsed(*limit, "MAX", limit_.max, ParseWholeNumber, "How many to allow")->required();
    AddParsed(*limit, "WINDOW", limit_.window, ParseWindow,
              "Sliding: 90s, 1h30m, 7d... Calendar: minute, hour, day, week, month")
        ->required();
    limit->add_flag("--peek", attempt_.peek, "Answer without counting");
    AddParsed(*limit, "--cost", attempt_.cost, ParseWholeNumber, "Count as this many actions")
        ->type_name("N");
    AddText(*limit, "--zone", attempt_.zone, "A calendar window's time zone; by default, hitd's")
        ->type_name("NAME");
  }

  void DefineList() {
    CLI::App* list = Define("list", "List keys, with their values and expiry", kListHelp,
                            [this] { return RunList(invocation_, key_); });
    AddText(*list, "PREFIX", key_, "Only keys that start with exactly this; * is no wildcard");
  }

  void DefineGet() {
    CLI::App* get = Define("get", "Print totals and values (0 for a key that does not exist)",
                           kGetHelp, [this] { return RunGet(invocation_, keys_); });
    AddKeys(*get);
  }

  void DefineDelete() {
    CLI::App* remove = Define("delete", "Delete keys and print how many existed", kDeleteHelp,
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
    AddParsed(app, "--db", invocation_.database, ParseDatabase,
              "The database, 0 to 15; by default, 0")
        ->type_name("N");
    app.add_flag("--json", invocation_.json, "Print JSON, for errors too");
  }

  // An option or operand of one word, which reaches `target` exactly as typed.
  template <typename Target>
  static CLI::Option* AddText(CLI::App& app, const char* name, Target& target, const char* help) {
    const auto store = [&target](const std::string& word) { target = Unmarked(word); };
    return app.add_option_function<std::string>(name, store, help)->type_name("");
  }

  // The same for a word that one of operands.h's functions reads.
  template <typename Target, typename Parse>
  static CLI::Option* AddParsed(CLI::App& app, const char* name, Target& target, Parse* parse,
                                const char* help) {
    const auto store = [name, &target, parse](const std::string& word) {
      const auto parsed = parse(name, Unmarked(word));
      if (!parsed.ok()) throw CLI::ValidationError(std::string(parsed.status().message()));
      target = *parsed;
    };
    return app.add_option_function<std::string>(name, store, help)->type_name("");
  }

  void AddKeys(CLI::App& app) {
    const auto store = [this](const std::vector<std::string>& words) {
      for (const std::string& word : words) keys_.push_back(Unmarked(word));
    };
    app.add_option_function<std::vector<std::string>>("KEY", store, "The keys")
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
  std::optional<int64_t> amount_;
  AddOptions add_;
  std::string value_;
  SetOptions set_;
  ActionLimit limit_;
  AttemptOptions attempt_;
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
