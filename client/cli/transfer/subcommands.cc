#include "client/cli/transfer/subcommands.h"

#include <fmt/format.h>

#include <cstdlib>
#include <memory>

#include "client/cli/operands.h"
#include "client/cli/transfer/export_command.h"
#include "client/cli/transfer/import_command.h"
#include "client/cli/transfer/line_reader.h"

namespace hitd {
namespace {

constexpr char kExportHelp[] = R"(Examples:
  hit export > counters.csv
  hit export page: -o pages.csv
  hit export -o all.jsonl
  hit export --json | ssh other hit import -

CSV has counters and their expiry. JSON Lines (--json) also has other values,
memcached flags and history. Either is a snapshot of one instant. Action limits
are not exported.)";

constexpr char kImportHelp[] = R"(Examples:
  hit import counters.csv
  mysql -B -e 'SELECT path, hits FROM pages' shop | hit import -
  hit import --add january.csv
  hit import --size-of /var/www/hits.dat visits
  REDISCLI_AUTH=secret hit import --from-redis cache1:6379 --prefix page:

It sets totals and invents no history, so running it again is harmless. All is
checked before anything is applied. A key that holds another value stops it,
unless --replace or --add says what is meant. An interrupted --add resumes when
you run it again, and a finished one is not added twice.

The delimiter, header, columns and encoding are found from the file. Where it
could be read in two ways, the message names the option that decides.)";

template <typename Target, typename Value>
Parameter Choice(const char* name, Target& target,
                 std::vector<std::pair<const char*, Value>> choices, const char* help) {
  return {name, help, Parameter::Words::kOne, [name, &target, choices](const std::string& word) {
            std::vector<const char*> words;
            for (const auto& [choice, value] : choices) {
              words.push_back(choice);
              if (word != choice) continue;
              target = value;
              return absl::OkStatus();
            }
            return absl::InvalidArgumentError(
                fmt::format("{} takes one of: {}", name, fmt::join(words, " ")));
          }};
}

Subcommand Export() {
  struct Words {
    std::string prefix;
    std::string path;
  };
  const auto words = std::make_shared<Words>();
  return {.name = "export",
          .summary = "Write a snapshot as CSV or JSON Lines",
          .help = kExportHelp,
          .prints_csv = true,
          .parameters = {Text("PREFIX", words->prefix, kPrefixHelp),
                         Text("-o,--output", words->path,
                              "Replace this file once the export is whole; .jsonl means --json")
                             .Taking("FILE")},
          .run = [words](const Invocation& invocation) {
            return RunExport(invocation, words->prefix, words->path);
          }};
}

struct ImportWords {
  ImportRequest request;
  std::optional<std::string> operand;
  std::optional<int64_t> redis_database;
  std::string redis_user;
  std::optional<std::string> password_path;
};

absl::Status CompleteAddress(const ImportWords& words, RedisAddress& address) {
  if (words.redis_database) address.database = words.redis_database;
  if (!words.redis_user.empty()) address.user = words.redis_user;
  if (!words.password_path) {
    const char* variable = std::getenv("REDISCLI_AUTH");
    if (address.password.empty() && variable != nullptr) address.password = variable;
    return absl::OkStatus();
  }
  absl::StatusOr<LineReader> lines = LineReader::Open(*words.password_path, "bytes");
  if (!lines.ok()) return lines.status();
  address.password = lines->Next().value_or("");
  if (address.password.ends_with('\r')) address.password.pop_back();
  return lines->status();
}

ExitStatus RunImportOf(const Invocation& invocation, ImportWords& words) {
  ImportRequest& request = words.request;
  if (request.again && request.mode != ImportMode::kAdd) {
    return invocation.FailUsage("--again goes with --add");
  }
  if (request.redis) {
    if (words.operand) return invocation.FailUsage("--from-redis takes no FILE; see --prefix");
    const absl::Status completed = CompleteAddress(words, *request.redis);
    return completed.ok() ? RunImport(invocation, request) : invocation.Fail(completed);
  }
  if (words.redis_database || !words.redis_user.empty() || words.password_path ||
      request.with_values) {
    return invocation.FailUsage("--values and the --redis options go with --from-redis");
  }
  if (!words.operand) {
    return invocation.FailUsage(request.sized_file ? "--size-of FILE needs a KEY after it"
                                                   : "give a FILE, - for stdin, or --from-redis");
  }
  if (request.sized_file) {
    request.sized_key = *words.operand;
  } else {
    request.path = words.operand;
  }
  return RunImport(invocation, request);
}

std::vector<Parameter> TableParameters(ImportRequest& request) {
  TableOptions& table = request.table;
  using Char = std::pair<const char*, char>;
  return {
      Text("--key-column", table.key_column, "Its name, or its number from 1").Taking("COLUMN"),
      Text("--count-column", table.count_column, "Likewise").Taking("COLUMN"),
      Parsed("--skip-lines", table.skipped_lines, ParseWholeNumber, "Pass over the first lines")
          .Taking("N"),
      Flag("--no-header", table.has_no_header, "The first row is a counter like the others"),
      Choice("--delimiter", table.delimiter,
             std::vector<Char>{{",", ','}, {";", ';'}, {"|", '|'}, {"tab", '\t'}},
             "What stands between columns: , ; | or tab")
          .Taking("MARK"),
      Choice("--thousands", table.thousands_separator,
             std::vector<Char>{{"comma", ','}, {"point", '.'}},
             "What groups the digits of counts: comma or point")
          .Taking("MARK"),
      Choice("--dialect", table.dialect,
             std::vector{std::pair("spreadsheet", Dialect::kSpreadsheet),
                         std::pair("mysql", Dialect::kMysql)},
             "spreadsheet has quotes, mysql has backslash escapes")
          .Taking("NAME"),
      Choice("--total-row", table.skips_total_row,
             std::vector{std::pair("skip", true), std::pair("keep", false)},
             "skip or keep a last row called Total")
          .Taking("CHOICE"),
      Text("--encoding", request.encoding, "Such as windows-1251; bytes keeps keys as they are")
          .Taking("NAME"),
  };
}

Subcommand Import() {
  const auto words = std::make_shared<ImportWords>();
  ImportRequest& request = words->request;
  std::vector<Parameter> parameters = {
      Text("FILE", words->operand, "CSV, TSV or an export; - is stdin. With --size-of, the KEY"),
      Flag("--replace", request.mode, ImportMode::kReplace,
           "Overwrite keys that hold another value"),
      Flag("--add", request.mode, ImportMode::kAdd, "Add to the totals").Excluding({"--replace"}),
      Flag("--again", request.again, "With --add: add what was already added once"),
      Flag("--dry-run", request.dry_run, "Check everything, and apply nothing"),
      Text("--size-of", request.sized_file, "Take KEY's total from this file's size in bytes")
          .Taking("FILE"),
      Text("--prefix", request.prefix, kPrefixHelp).Taking("PREFIX").Excluding({"--size-of"}),
      Choice("--history", request.history,
             std::vector{std::pair("shift", HistoryChoice::kShift),
                         std::pair("drop", HistoryChoice::kDrop)},
             "shift an export's history into hitd's time zone, or drop it")
          .Taking("CHOICE"),
      Parsed("--from-redis", request.redis, ParseRedisAddress,
             "Copy counters from HOST:PORT, a socket's path or a redis:// URL")
          .Taking("ADDRESS")
          .Excluding({"--size-of"}),
      Parsed("--redis-db", words->redis_database, ParseWholeNumber,
             "Redis's database; by default, 0")
          .Taking("N"),
      Text("--redis-user", words->redis_user, "Redis's user").Taking("NAME"),
      Text("--redis-password-file", words->password_path,
           "By default, $REDISCLI_AUTH has the password")
          .Taking("FILE"),
      Flag("--values", request.with_values, "Copy Redis's other strings too").Excluding({"--add"}),
  };
  std::ranges::move(TableParameters(request), std::back_inserter(parameters));
  return {.name = "import",
          .summary = "Read totals from a file, an export or Redis",
          .help = kImportHelp,
          .parameters = std::move(parameters),
          .run = [words](const Invocation& invocation) { return RunImportOf(invocation, *words); }};
}

}  // namespace

void DeclareTransferSubcommands(std::vector<Subcommand>& subcommands) {
  subcommands.push_back(Export());
  subcommands.push_back(Import());
}

}  // namespace hitd
