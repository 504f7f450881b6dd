#include "tools/bench/ledger.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "hitd/client.h"
#include "storage/status_macros.h"
#include "tools/bench/key_picker.h"
#include "tools/bench/requests.h"

namespace hitd::bench {
namespace {

constexpr size_t kKeysPerRequest = 1000;
constexpr size_t kKeysPerReplayStep = 4096;

}  // namespace

absl::StatusOr<Ledger> Ledger::Read(const std::string& socket_path, const KeySpace& keys) {
  HITD_RETURN_IF_ERROR(CheckKeysFit(keys));
  HITD_ASSIGN_OR_RETURN(Client client, Client::Connect({.socket = socket_path}));
  Ledger ledger(keys);
  std::vector<std::string> names;
  for (size_t first = 0; first < keys.count; first += names.size()) {
    names.resize(std::min(kKeysPerRequest, keys.count - first));
    for (size_t i = 0; i < names.size(); ++i) names[i] = KeyName(keys, first + i);
    HITD_ASSIGN_OR_RETURN(const std::vector<int64_t> totals, client.Get(names));
    std::ranges::copy(totals, &ledger.totals_[first]);
  }
  return ledger;
}

void Ledger::Add(const Workload& workload, const LoadResult& result) {
  if (!AddsOne(workload.command)) return;
  KeyPicker picker(workload);
  std::vector<uint32_t> room(kKeysPerReplayStep);
  for (uint32_t connection = 0; connection < workload.connections; ++connection) {
    for (uint64_t left = result.replies_by_connection[connection]; left > 0;) {
      const auto step = std::span(room).first(std::min<uint64_t>(left, room.size()));
      for (const uint32_t key : picker.Pick(connection, step)) ++totals_[key];
      left -= step.size();
    }
  }
}

absl::Status Ledger::Check(const std::string& socket_path) const {
  HITD_ASSIGN_OR_RETURN(const Ledger found, Read(socket_path, keys_));
  const auto [expected, actual] = std::ranges::mismatch(totals_, found.totals_);
  if (expected == totals_.end()) return absl::OkStatus();
  const size_t wrong = std::inner_product(totals_.begin(), totals_.end(), found.totals_.begin(),
                                          size_t{0}, std::plus(), std::not_equal_to());
  return absl::DataLossError(fmt::format(
      "{} of {} totals differ from the acknowledged increments; the first, {}, is {} and not {}",
      wrong, keys_.count, KeyName(keys_, expected - totals_.begin()), *actual, *expected));
}

}  // namespace hitd::bench
