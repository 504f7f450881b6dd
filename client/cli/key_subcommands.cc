#include "client/cli/key_subcommands.h"

#include <memory>
#include <optional>
#include <string>

#include "client/cli/commands.h"
#include "client/cli/operands.h"

namespace hitd {
namespace {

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

constexpr char kDeleteHelp[] = R"(Examples:
  hit delete signups stock:42
  hit delete --history logins:ann

A deleted counter keeps its history, which still counts in `hit top --since`
and `hit sum --since`. --history erases it, also for a key that is gone.)";

constexpr char kStatusHelp[] = R"(Examples:
  hit status
  hit status --json | jq .log_bytes

Exits with 2 if hitd cannot be reached or is refusing writes.)";

struct AddWords {
  std::string key;
  std::optional<int64_t> amount;
  AddOptions options;
};

ExitStatus RunEitherAdd(const Invocation& invocation, const AddWords& words) {
  const AddOptions& options = words.options;
  if (options.min && options.max && options.min > options.max) {
    return invocation.FailUsage("--min is above --max");
  }
  if (words.key != "-") {
    return RunAdd(invocation, words.key, words.amount.value_or(1), words.options);
  }
  if (words.amount) return invocation.FailUsage("`hit add -` adds 1 for each line, and takes no N");
  if (options.min || options.max || options.ttl) {
    return invocation.FailUsage(
        "`hit add -` takes no --min, --max or --ttl; they are for a single KEY");
  }
  return RunAddLines(invocation);
}

Subcommand Add() {
  const auto words = std::make_shared<AddWords>();
  AddOptions& options = words->options;
  return {
      .name = "add",
      .summary = "Add to a counter and print its new total",
      .help = kAddHelp,
      .parameters =
          {
              Text("KEY", words->key, "The counter, or - to read one key a line from stdin")
                  .Required(),
              Parsed("N", words->amount, ParseWholeNumber,
                     "How much to add: a whole number, 1 unless given"),
              Parsed("--min", options.min, ParseWholeNumber, "Refuse to end below this")
                  .Taking("N"),
              Parsed("--max", options.max, ParseWholeNumber, "Refuse to end above this")
                  .Taking("N"),
              Parsed("--ttl", options.ttl, ParseTimeSpan,
                     "Expire after 90s, 1h30m, 7d..., unless already due to")
                  .Taking("DURATION"),
          },
      .run = [words](const Invocation& invocation) { return RunEitherAdd(invocation, *words); }};
}

Subcommand Set() {
  using When = SetOptions::When;
  struct Words {
    std::string key;
    std::string value;
    std::optional<std::string> expected;
    SetOptions options;
  };
  const auto words = std::make_shared<Words>();
  SetOptions& options = words->options;
  return {
      .name = "set",
      .summary = "Store a value, if a condition holds",
      .help = kSetHelp,
      .parameters =
          {
              Text("KEY", words->key, "Where to store it").Required(),
              Text("VALUE", words->value, "Any bytes, or - to read them from stdin").Required(),
              Parsed("--ttl", options.ttl, ParseTimeSpan,
                     "Expire after 90s, 1h30m, 7d...; by default, never")
                  .Taking("DURATION"),
              Flag("--keep-ttl", options.keep_ttl, "Keep the key's expiry").Excluding({"--ttl"}),
              Flag("--if-absent", options.when, When::kAbsent, "Only if the key does not exist"),
              Flag("--if-present", options.when, When::kPresent, "Only if it exists")
                  .Excluding({"--if-absent"}),
              Text("--if-equal", words->expected, "Only if it holds exactly this")
                  .Taking("OLD")
                  .Excluding({"--if-absent", "--if-present"}),
          },
      .run = [words](const Invocation& invocation) {
        if (words->expected) {
          words->options.when = When::kEqual;
          words->options.expected = *words->expected;
        }
        return RunSet(invocation, words->key, words->value, words->options);
      }};
}

Subcommand Limit() {
  const auto limit = std::make_shared<ActionLimit>();
  const auto options = std::make_shared<AttemptOptions>();
  return {.name = "limit",
          .summary = "Allow at most MAX actions in a window",
          .help = kLimitHelp,
          .parameters =
              {
                  Text("KEY", limit->key, "The limit's name").Required(),
                  Parsed("MAX", limit->max, ParseWholeNumber, "How many to allow").Required(),
                  Parsed("WINDOW", limit->window, ParseWindow,
                         "Sliding: 90s, 1h30m, 7d... Calendar: minute, hour, day, week, month")
                      .Required(),
                  Flag("--peek", options->peek, "Answer without counting"),
                  Parsed("--cost", options->cost, ParseWholeNumber, "Count as this many actions")
                      .Taking("N"),
                  Text("--zone", options->zone, "A calendar window's time zone; by default, hitd's")
                      .Taking("NAME"),
              },
          .run = [limit, options](const Invocation& invocation) {
            return RunLimit(invocation, *limit, *options);
          }};
}

Subcommand Get() {
  const auto keys = std::make_shared<std::vector<std::string>>();
  return {.name = "get",
          .summary = "Print totals and values (0 for a key that does not exist)",
          .help = kGetHelp,
          .prints_csv = true,
          .parameters = {Texts("KEY", *keys, "The keys").Required()},
          .run = [keys](const Invocation& invocation) { return RunGet(invocation, *keys); }};
}

Subcommand List() {
  const auto prefix = std::make_shared<std::string>();
  return {.name = "list",
          .summary = "List keys, with their values and expiry",
          .help = kListHelp,
          .parameters = {Text("PREFIX", *prefix, kPrefixHelp)},
          .run = [prefix](const Invocation& invocation) { return RunList(invocation, *prefix); }};
}

Subcommand Delete() {
  const auto keys = std::make_shared<std::vector<std::string>>();
  const auto with_history = std::make_shared<bool>();
  return {.name = "delete",
          .summary = "Delete keys and print how many existed",
          .help = kDeleteHelp,
          .prints_csv = true,
          .parameters = {Texts("KEY", *keys, "The keys").Required(),
                         Flag("--history", *with_history, "Erase their history too")},
          .run = [keys, with_history](const Invocation& invocation) {
            return RunDelete(invocation, *keys, *with_history);
          }};
}

Subcommand Status() {
  return {.name = "status",
          .summary = "Show how the daemon is doing",
          .help = kStatusHelp,
          .run = RunStatus};
}

}  // namespace

void DeclareKeySubcommands(std::vector<Subcommand>& subcommands) {
  for (const auto declare : {Add, Set, Limit, Get, List, Delete, Status}) {
    subcommands.push_back(declare());
  }
}

}  // namespace hitd
