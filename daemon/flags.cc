#include "daemon/flags.h"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <iterator>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <absl/time/time.h>
#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "client/location/socket_location.h"
#include "storage/rules/calendar.h"
#include "storage/rules/duration.h"

namespace hitd::daemon {
namespace {

constexpr size_t kMinMemoryBytes = size_t{64} << 20;

// Lines of `name = value`, where the name is a flag's in any case and with `-` or `_`.
class ConfigFile final : public CLI::ConfigBase {
 public:
  ConfigFile() { arrayBounds('\1', '\2'); }  // No lists: a path may hold spaces and commas.

  std::vector<CLI::ConfigItem> from_config(std::istream& input) const override {
    const std::string text(std::istreambuf_iterator<char>(input), {});
    std::istringstream lines{std::string(absl::StripPrefix(text, "\xEF\xBB\xBF"))};
    std::vector<CLI::ConfigItem> merged;
    for (CLI::ConfigItem& item : ConfigBase::from_config(lines)) {
      item.name = absl::StrReplaceAll(absl::AsciiStrToLower(item.name), {{"_", "-"}});
      // CLI11 reads a line without `=` as a switch.
      if (item.inputs == std::vector<std::string>{"true"} && item.name != "allow-flush") {
        throw CLI::ConfigError(fmt::format("'{}' has no value", item.name));
      }
      // It would also ignore a name that comes again further down.
      auto same = std::ranges::find(merged, item.name, &CLI::ConfigItem::name);
      if (same == merged.end()) same = merged.insert(same, {item.parents, item.name});
      same->inputs.insert(same->inputs.end(), item.inputs.begin(), item.inputs.end());
      const bool may_repeat = item.name.ends_with("history") || item.name.ends_with("-prefix");
      if (same->inputs.size() > 1 && !may_repeat) {
        throw CLI::ConfigError(fmt::format("'{}' is set twice", item.name));
      }
    }
    return merged;
  }
};

Duration ParseDuration(const std::string& flag, const std::string& text) {
  constexpr std::chrono::milliseconds kMax = std::chrono::days(36500);
  const std::optional<int64_t> ms =
      ParseDurationMs(absl::StrReplaceAll(text, {{" ", ""}}), kMax.count());
  if (!ms) {
    throw CLI::ValidationError(
        flag, fmt::format("'{}' is not a duration from 1ms to 36500d in whole numbers, such as "
                          "100ms, 60s, 1h30m or 90d",
                          text));
  }
  return std::chrono::milliseconds(*ms);
}

mode_t ParseMode(const std::string& flag, const std::string& text) {
  mode_t mode = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), mode, 8);
  if (error != std::errc() || *end != '\0' || mode > 0777) {
    throw CLI::ValidationError(flag, fmt::format("'{}' is not an octal mode such as 0660", text));
  }
  return mode;
}

Path ParsePath(const std::string& flag, const std::string& text) {
  if (text.empty()) throw CLI::ValidationError(flag, "the path is empty");
  if (text.starts_with('~')) {
    throw CLI::ValidationError(flag,
                               fmt::format("only a shell expands '{}'; give the full path", text));
  }
  return std::filesystem::absolute(text);
}

// Abseil takes a rule such as CET-1CEST for UTC, where the C library follows it.
bool IsSystemZoneKnown() {
  tzset();
  return absl::LocalTimeZone() != absl::UTCTimeZone() || (timezone == 0 && daylight == 0);
}

std::string ParseZone(const std::string& flag, const std::string& text) {
  if (Calendars().Find(text) == nullptr) {
    throw CLI::ValidationError(flag,
                               fmt::format("'{}' is not a time zone such as Europe/Berlin", text));
  }
  return text;
}

// Elsewhere ":9478" means every interface. Here that has to be spelled out. Debian's build of the
// HTTP server has no IPv6.
TcpAddress ParseAddress(const std::string& flag, const std::string& text) {
  const size_t colon = text.rfind(':');
  const bool is_bare = colon == std::string::npos;
  const bool is_local = is_bare || text.substr(0, colon) == "localhost";
  TcpAddress address{is_local ? "127.0.0.1" : text.substr(0, colon)};
  in_addr ignored{};
  const auto [end, error] = std::from_chars(text.data() + (is_bare ? 0 : colon + 1),
                                            text.data() + text.size(), address.port);
  if (error != std::errc() || *end != '\0' ||
      inet_pton(AF_INET, address.host.c_str(), &ignored) != 1) {
    throw CLI::ValidationError(
        flag,
        fmt::format("'{}' is not a port, or an IPv4 address and a port, such as 9478 (for this "
                    "host only) or 0.0.0.0:9478",
                    text));
  }
  return address;
}

template <typename T, typename Parse>
CLI::Option* AddParsed(CLI::App& app, const std::string& flag, T& setting, Parse parse,
                       const std::string& help) {
  return app.add_option_function<std::string>(
      flag, [flag, &setting, parse](const std::string& text) { setting = parse(flag, text); },
      help);
}

void AddPrefixes(CLI::App& app, const std::string& flag, std::vector<std::string>& prefixes,
                 const std::string& help) {
  const CLI::callback_t take = [&prefixes](const CLI::results_t& given) {
    prefixes = given;
    return true;
  };
  app.add_option(flag, take, help)->take_all()->type_name("PREFIX");
}

void DeclareHistoryFlags(CLI::App& app, HistorySettings& history) {
  const auto parse_keep = [](const std::string& flag, const std::string& text) {
    return std::chrono::ceil<std::chrono::minutes>(ParseDuration(flag, text));
  };
  const PerUnit<std::string> names = {"minutes", "hours", "days"};
  for (const Unit unit : kUnits) {
    AddParsed(app, "--keep-" + names[unit], history.keep[unit], parse_keep,
              "How long history keeps its " + names[unit])
        ->type_name("DURATION")
        ->default_str(FormatDuration(history.keep[unit]));
  }
  AddPrefixes(app, "--history", history.included,
              "Record these counters' history even if they have an expiry. May be repeated");
  AddPrefixes(app, "--no-history", history.excluded,
              "Record no history of these counters. May be repeated");
}

void DeclareMetricsFlags(CLI::App& app, MetricsSettings& metrics) {
  AddParsed(app, "--metrics", metrics.address, ParseAddress,
            "Serve Prometheus metrics on this port of 127.0.0.1, or on IP:PORT")
      ->type_name("ADDRESS");
  AddPrefixes(app, "--metrics-prefix", metrics.prefixes,
              "Show these counters' totals among the metrics. May be repeated");
  app.add_option("--metrics-max-series", metrics.max_series, "The most to show for each prefix")
      ->check(CLI::Range(1, 100'000).description(""))
      ->type_name("N")
      ->capture_default_str();
}

void DeclareFlags(CLI::App& app, Settings& settings) {
  const auto parse_sync = [](const std::string& flag, const std::string& text) {
    return absl::AsciiStrToLower(text) == "always" ? std::nullopt
                                                   : std::optional(ParseDuration(flag, text));
  };
  AddParsed(app, "--data-dir", settings.data_dir, ParsePath, "Where the log and the totals live")
      ->type_name("DIR")
      ->default_str(settings.data_dir);
  AddParsed(app, "--socket", settings.socket, ParsePath, "The Unix socket to listen on")
      ->type_name("PATH")
      ->default_str(settings.socket);
  AddParsed(app, "--socket-mode", settings.socket_mode, ParseMode, "Who may connect")
      ->type_name("OCTAL")
      ->default_str(fmt::format("{:04o}", settings.socket_mode));
  app.add_option("--socket-group", settings.socket_group, "The socket's group, such as www-data")
      ->type_name("GROUP");
  AddParsed(app, "--sync", settings.sync_interval, parse_sync,
            "'always' replies once a change is on disk. With an interval such as 100ms, a power "
            "cut can lose that much")
      ->type_name("WHEN")
      ->default_str(FormatSync(settings.sync_interval));
  AddParsed(app, "--compact-every", settings.compact_every, ParseDuration,
            "How often the log is compacted into the totals")
      ->type_name("DURATION")
      ->default_str(FormatDuration(settings.compact_every));
  app.add_option("--memory", settings.memory_bytes,
                 "For the whole process. Counters that do not fit are read from disk")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE")
      ->default_str(fmt::format("{}GiB", settings.memory_bytes >> 30));
  app.add_option("--max-connections", settings.max_connections, "Clients at once")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N")
      ->capture_default_str();
  AddParsed(app, "--once-ttl", settings.once_ttl, ParseDuration,
            "How long HIT.ONCE remembers a writer")
      ->type_name("DURATION")
      ->default_str(FormatDuration(settings.once_ttl));
  app.add_option("--values-quota", settings.values_quota_bytes,
                 "For all values that are not counters. Past it, storing more is refused")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->type_name("SIZE")
      ->default_str(fmt::format("{}GiB", settings.values_quota_bytes >> 30));
  app.add_flag("--allow-flush", settings.allow_flush, "Let clients flush database 0");
  AddParsed(app, "--timezone", settings.timezone, ParseZone,
            "For the days of history and of limits; by default the system's")
      ->type_name("ZONE");
  DeclareHistoryFlags(app, settings.history);
  AddParsed(app, "--memcached-socket", settings.memcached_socket, ParsePath,
            "Also listen here, for memcached clients")
      ->type_name("PATH");
  app.add_option("--memcached-db", settings.memcached_db, "The database that they use")
      ->check(CLI::Range(0, kDatabaseCount - 1).description(""))
      ->type_name("N")
      ->capture_default_str();
  DeclareMetricsFlags(app, settings.metrics);
}

// CLI11 would let the config file win over the environment. So variables go in as flags, ahead of
// the real ones. It takes its arguments last first.
std::vector<std::string> ArgumentsWithEnvironment(CLI::App& app, int argc,
                                                  const char* const* argv) {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  std::ranges::reverse(arguments);
  for (const CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr() || option == app.get_version_ptr()) continue;
    const std::string& name = option->get_lnames().front();
    const std::string variable =
        "HITD_" + absl::StrReplaceAll(absl::AsciiStrToUpper(name), {{"-", "_"}});
    if (const char* value = std::getenv(variable.c_str()); value != nullptr && *value != '\0') {
      arguments.push_back(fmt::format("--{}={}", name, value));
    }
  }
  return arguments;
}

}  // namespace

std::variant<Settings, ExitStatus> ReadSettings(int argc, const char* const* argv) {
  Settings settings{.data_dir = UserDataDir(), .socket = UserSocketPath()};
  CLI::App app("Counts events over a Unix socket, and loses no count that it has acknowledged.",
               "hitd");
  app.footer(
      "Each flag is also an environment variable (HITD_DATA_DIR=/srv/hitd) and a line of the\n"
      "config file (data-dir = /srv/hitd). A flag wins over a variable, and that over the file.");
  app.set_version_flag("--version", "hitd " HITD_VERSION);
  app.option_defaults()->take_last();
  app.set_config("--config", "", "Read settings from this file")->type_name("FILE");
  app.config_formatter(std::make_shared<ConfigFile>());
  app.allow_config_extras(CLI::config_extras_mode::error);
  DeclareFlags(app, settings);
  try {
    app.parse(ArgumentsWithEnvironment(app, argc, argv));
    if (settings.data_dir.empty() || settings.socket.empty()) {
      throw CLI::ValidationError("this user has no home folder; give --data-dir and --socket");
    }
    if (settings.memcached_socket == settings.socket) {
      throw CLI::ValidationError("--memcached-socket", "it must differ from --socket");
    }
    if (settings.timezone.empty() && !IsSystemZoneKnown()) {
      throw CLI::ValidationError(
          "TZ spells out a rule, and hitd needs a zone's name; give --timezone, such as "
          "Europe/Berlin");
    }
    if (!std::ranges::is_sorted(settings.history.keep)) {
      throw CLI::ValidationError(
          "--keep-minutes may not be longer than --keep-hours, nor that than --keep-days");
    }
    if (!settings.metrics.prefixes.empty() && !settings.metrics.address) {
      throw CLI::ValidationError("--metrics-prefix", "it needs --metrics");
    }
    if (settings.memory_bytes < kMinMemoryBytes) {
      throw CLI::ValidationError(
          "--memory", fmt::format("{} bytes are too few; the least is {}MiB", settings.memory_bytes,
                                  kMinMemoryBytes >> 20));
    }
  } catch (const CLI::ConfigError& error) {
    fmt::print(stderr, "{}: {}\nA line is `name = value`, with a name from --help.\n",
               app.get_config_ptr()->as<std::string>(), error.what());
    return ExitStatus{2};
  } catch (const CLI::ParseError& error) {
    return ExitStatus{app.exit(error) == 0 ? 0 : 2};
  }
  return settings;
}

}  // namespace hitd::daemon
