#include "tools/bench/trial.h"

#include <absl/strings/match.h>
#include <fmt/core.h>

#include <vector>

#include "hitd/client.h"
#include "storage/status_macros.h"
#include "tools/bench/dialogue.h"
#include "tools/bench/requests.h"

namespace hitd::bench {
namespace {

constexpr double kLeastAllowedShare = 0.99;

// Without arguments a command that exists fails too, but in other words.
absl::Status RequireCommand(const std::string& socket_path, const std::string& name) {
  HITD_ASSIGN_OR_RETURN(Client client, Client::Connect({.socket = socket_path}));
  const absl::Status status = client.Call(name).status();
  if (!absl::StrContains(status.message(), "unknown command")) return absl::OkStatus();
  return absl::UnimplementedError("the server has no " + name);
}

absl::Status WrongSum(uint64_t found, uint64_t acknowledged) {
  return absl::DataLossError(
      fmt::format("the totals add up to {} and not to the {} acknowledged", found, acknowledged));
}

}  // namespace

absl::StatusOr<Trial> Trial::Prepare(std::string socket_path, Workload workload, bool check) {
  Trial trial(std::move(socket_path), std::move(workload));
  HITD_RETURN_IF_ERROR(trial.PrepareServer());
  const Command command = trial.workload_.command;
  trial.checks_totals_ = check && command != Command::kGetValue && command != Command::kSet;
  if (check && (AddsOne(command) || command == Command::kGet)) {
    HITD_ASSIGN_OR_RETURN(trial.ledger_, Ledger::Read(trial.socket_path_, trial.workload_.keys));
  }
  trial.start_ = Clock::now();
  return trial;
}

absl::Status Trial::PrepareServer() {
  switch (workload_.command) {
    case Command::kGetValue:
      return SendEachOnce(Command::kSetKnownValue).status();
    case Command::kMemcachedIncr:
      return SendEachOnce(Command::kMemcachedSetZero).status();
    case Command::kIncrEx:
      return RequireCommand(socket_path_, "INCREX");
    case Command::kLimit:
    case Command::kLuaLimit:
      return PrepareLimits();
    default:
      return absl::OkStatus();
  }
}

absl::Status Trial::PrepareLimits() {
  HITD_RETURN_IF_ERROR(CheckKeysFit(workload_.keys));
  HITD_ASSIGN_OR_RETURN(Client client, Client::Connect({.socket = socket_path_}));
  if (workload_.command == Command::kLuaLimit) {
    HITD_ASSIGN_OR_RETURN(workload_.script_sha,
                          client.Call("SCRIPT", {"LOAD", std::string(kLimiterScript)}));
  }
  std::vector<std::string> names(workload_.keys.count);
  for (uint32_t i = 0; i < names.size(); ++i) names[i] = KeyName(workload_.keys, i);
  return client.Delete(names).status();
}

absl::Status Trial::Check(const LoadResult& result) {
  if (!checks_totals_) return absl::OkStatus();
  if (ledger_) {
    ledger_->Add(workload_, result);
    return ledger_->Check(socket_path_);
  }
  if (workload_.command != Command::kMemcachedIncr) return CheckLimits(result);
  HITD_ASSIGN_OR_RETURN(const LoadResult last, SendEachOnce(workload_.command));
  const uint64_t acknowledged = result.replies() + last.replies();
  return last.sums[0] == acknowledged ? absl::OkStatus() : WrongSum(last.sums[0], acknowledged);
}

// One more call on each key tells how many it holds.
absl::Status Trial::CheckLimits(const LoadResult& result) const {
  if (static_cast<double>(result.allowed()) <
      kLeastAllowedShare * static_cast<double>(result.replies())) {
    return absl::FailedPreconditionError(fmt::format(
        "only {} of {} calls were allowed; use more --keys", result.allowed(), result.replies()));
  }
  HITD_ASSIGN_OR_RETURN(const LoadResult last, SendEachOnce(workload_.command));
  const uint64_t held = last.replies() * workload_.limit_max - last.remaining();
  const uint64_t acknowledged = result.allowed() + last.allowed();
  const bool some_have_left = SecondsSince(start_) * 1000 >= workload_.limit_window_ms;
  if (some_have_left ? held <= acknowledged : held == acknowledged) return absl::OkStatus();
  return WrongSum(held, acknowledged);
}

absl::StatusOr<LoadResult> Trial::SendEachOnce(Command command) const {
  Workload once = workload_;
  once.command = command;
  once.distribution = Distribution::kEachOnce;
  once.pipeline = 16;
  return RunLoad(socket_path_, once);
}

}  // namespace hitd::bench
