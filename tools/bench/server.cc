#include "tools/bench/server.h"

#include <fmt/format.h>

#include <deque>
#include <fstream>
#include <thread>

#include "storage/status_macros.h"
#include "tools/bench/stopwatch.h"

namespace hitd::bench {
namespace {

constexpr std::chrono::minutes kPatience(10);
constexpr std::chrono::microseconds kStartPollInterval(500);  // The precision of a restart's time.
constexpr std::chrono::milliseconds kSettlePollInterval(50);
constexpr size_t kOutputLinesShown = 5;

absl::StatusOr<bool> AnswersPing(Client& client) {
  HITD_RETURN_IF_ERROR(client.Call("PING").status());
  return true;
}

// Whether a peer has no compaction running or waiting. Each has only some of these fields.
absl::StatusOr<bool> IsQuiet(Client& client) {
  HITD_ASSIGN_OR_RETURN(const ServerInfo info, client.Info());
  for (const char* field :
       {"aof_rewrite_in_progress", "aof_rewrite_scheduled", "num_running_compactions"}) {
    if (info.Integer(field).value_or(0) != 0) return false;
  }
  return info.Text("is_compacting") != "yes";
}

}  // namespace

Server::Server(const Contender& contender, std::unique_ptr<Scratch> scratch)
    : contender_(contender), scratch_(std::move(scratch)) {}

absl::Status Server::Start() {
  if (contender_.product != Product::kMemcached) return Start(AnswersPing);
  return Start([](Client&) { return true; });  // It has nothing to load, so connecting is enough.
}

absl::Status Server::Start(const Probe& is_ready) {
  const std::filesystem::path data_dir = scratch_->path() / "data";
  std::filesystem::create_directory(data_dir);
  std::vector<std::string> command_line = contender_.CommandLine(data_dir, socket_path());
  if (serves_memcached_) command_line.push_back("--memcached-socket=" + memcached_socket_path());
  HITD_ASSIGN_OR_RETURN(process_, Process::Start(std::move(command_line), output_path()));
  return Await(is_ready, kStartPollInterval);
}

absl::Status Server::Stop() {
  absl::Status stopped = process_->Stop();
  process_.reset();
  return stopped;
}

absl::Status Server::Settle() const {
  HITD_ASSIGN_OR_RETURN(Client client, Connect());
  if (is_hitd()) return client.Compact();
  HITD_RETURN_IF_ERROR(Await(IsQuiet, kSettlePollInterval));
  const char* command = contender_.product == Product::kKvrocks ? "COMPACT" : "BGREWRITEAOF";
  HITD_RETURN_IF_ERROR(client.Call(command).status());
  std::this_thread::sleep_for(kSettlePollInterval);  // Kvrocks replies before it begins.
  return Await(IsQuiet, kSettlePollInterval);
}

absl::StatusOr<std::string> Server::Version() const {
  HITD_ASSIGN_OR_RETURN(const auto process,
                        Process::Start({contender_.program, "--version"}, output_path()));
  HITD_RETURN_IF_ERROR(process->Wait());
  std::string line;
  std::getline(std::ifstream(output_path()), line);
  return line;
}

absl::StatusOr<double> Server::InfoNumber(std::string_view field) const {
  HITD_ASSIGN_OR_RETURN(Client client, Connect());
  HITD_ASSIGN_OR_RETURN(const ServerInfo info, client.Info());
  if (const auto number = info.Integer(field)) return static_cast<double>(*number);
  return absl::NotFoundError(fmt::format("INFO has no number called {}", field));
}

std::string Server::RecentOutput() const {
  std::ifstream output(output_path());
  std::deque<std::string> lines;
  for (std::string line; std::getline(output, line);) {
    lines.push_back(line);
    if (lines.size() > kOutputLinesShown) lines.pop_front();
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

absl::StatusOr<Client> Server::Connect() const {
  return Client::Connect({.socket = socket_path(), .timeout = kPatience});
}

absl::StatusOr<std::vector<std::string>> Server::Cli(
    const std::vector<std::string>& arguments) const {
  HITD_ASSIGN_OR_RETURN(const std::filesystem::path program, FindCli(contender_));
  std::vector<std::string> words = {program, is_hitd() ? "--socket" : "-s", socket_path()};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

absl::Status Server::Await(const Probe& probe, std::chrono::microseconds interval) const {
  const Clock::time_point deadline = Clock::now() + kPatience;
  absl::StatusOr<Client> client = absl::UnavailableError("not connected yet");
  while (Clock::now() < deadline) {
    if (process_->HasExited()) {
      HITD_RETURN_IF_ERROR(process_->Wait());
      return absl::UnknownError("it ended unasked");
    }
    if (!client.ok()) client = Connect();
    const absl::StatusOr<bool> done = client.ok() ? probe(*client) : client.status();
    if (done.value_or(false)) return absl::OkStatus();
    if (absl::IsInvalidArgument(done.status()) || absl::IsDataLoss(done.status())) {
      return done.status();
    }
    std::this_thread::sleep_for(interval);
  }
  return absl::DeadlineExceededError(fmt::format("not ready after {} minutes", kPatience.count()));
}

}  // namespace hitd::bench
