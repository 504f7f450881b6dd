#include "tools/fleet/ship/identity.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <chrono>
#include <ctime>
#include <random>

#include "client/cli/invocation.h"
#include "client/terminal/quantities.h"
#include "storage/status_macros.h"
#include "tools/fleet/ship/inheritance.h"
#include "tools/fleet/ship/lineage.h"

namespace hitd::fleet {
namespace {

using Kind = Shipment::Kind;

constexpr int64_t kFeedAtStart = -1;
constexpr int64_t kUptimeErrorS = 1;

constexpr char kOtherSources[] =
    "Say what this clone inherited:\n"
    "  --inherited SOCKET   what another hitd serves from an untouched copy of the same data\n"
    "  --inherited now      all that it holds now, even what it has counted itself\n"
    "  --inherited nothing  none of it: this store began empty";

uint64_t HashOf(const std::string& text) { return XXH3_64bits(text.data(), text.size()) | 1; }

std::string Ago(int64_t seconds) { return FormatDuration(std::chrono::seconds(seconds)) + " ago"; }

class Inquiry {
 public:
  Inquiry(Client& daemon, ClickHouse& server, const Fleet& fleet, const ShipOptions& options,
          ServerInfo info)
      : daemon_(daemon),
        server_(server),
        fleet_(fleet),
        options_(options),
        info_(std::move(info)),
        started_(std::time(nullptr) - info_.Integer("uptime_in_seconds").value_or(0)),
        identity_{.socket = info_.Text("socket")} {}

  absl::StatusOr<Identity> Settle() && {
    HITD_RETURN_IF_ERROR(Recall());
    const bool has_forked = HasForked(identity_.note, identity_.records);
    if (has_forked && options_.claim != Claim::kRestored) HITD_RETURN_IF_ERROR(AskForResend());
    if (options_.claim == Claim::kCloned) {
      if (!has_forked && identity_.note.cloned_for == HashOf(options_.host)) {
        PrintError("this store already ships as a clone, so --cloned changes nothing");
      } else {
        HITD_RETURN_IF_ERROR(BecomeClone());
      }
    } else if (has_forked && options_.claim != Claim::kRestored) {
      return Refuse();
    }
    identity_.note.stopped_run = 0;
    return std::move(identity_);
  }

 private:
  absl::Status Recall() {
    HITD_ASSIGN_OR_RETURN(const std::optional<HostNote> note, ReadHostNote(daemon_));
    HITD_ASSIGN_OR_RETURN(Origins origins,
                          ReadOrigins(server_, note ? std::optional(note->origin) : std::nullopt));
    if (note) {
      identity_.note = *note;
    } else {
      HITD_ASSIGN_OR_RETURN(identity_.note.origin, FirstOrigin(origins));
    }
    identity_.records = std::move(origins[identity_.note.origin]);
    return absl::OkStatus();
  }

  // A store without a note may still be a copy from before the first shipment. A copied folder
  // shows that by its ID, and a restored backup by taking another store's place.
  absl::StatusOr<uint64_t> FirstOrigin(const Origins& origins) {
    HITD_ASSIGN_OR_RETURN(const ExportSnapshot store, daemon_.Export("hit-fleet"));
    const uint64_t own = HashOf(store.store_id);
    if (origins.contains(own)) return own;
    const Shipment* replaced = nullptr;
    for (const auto& [origin, records] : origins) {
      const Shipment* head = records.Head();
      if (head == nullptr || head->host != options_.host || head->socket != identity_.socket) {
        continue;
      }
      if (replaced == nullptr || head->stamp > replaced->stamp) replaced = head;
    }
    return replaced != nullptr ? replaced->origin : own;
  }

  // This copy's last shipment may have raced the other's, and left rows that only it overwrites.
  absl::Status AskForResend() {
    const HostNote& note = identity_.note;
    if (note.newest() <= identity_.records.LatestStamp(Kind::kResend)) return absl::OkStatus();
    return WriteShipment(server_, fleet_.shards,
                         {.origin = note.origin, .kind = Kind::kResend, .stamp = note.newest()});
  }

  absl::Status Refuse() {
    // A store that has never shipped gets no note, so that another --host can still set it apart.
    if (identity_.note.stopped_run == 0 && !identity_.note.stamps.empty()) {
      identity_.note.stopped_run = started_;
      HITD_RETURN_IF_ERROR(WriteHostNote(daemon_, identity_.note));
    }
    const Shipment& head = *identity_.records.Head();
    return absl::AbortedError(fmt::format(
        "the fleet has a later state of this store than hitd has, shipped by {} {}.\n"
        "Nothing was sent. Ship once with one of these:\n"
        "  --restored  this store replaces that one, whose later counts leave the fleet\n"
        "  --cloned    that one's counts stay, and this one adds only what it counts itself",
        head.host, Ago(fleet_.now - head.fleet_time)));
  }

  // The note comes last, so an attempt that is cut short changes nothing.
  absl::Status BecomeClone() {
    const HostNote clone = {.origin = RandomBits(), .cloned_for = HashOf(options_.host)};
    const std::string source = options_.inherited.value_or("start");
    int64_t count = 0;
    std::string when;
    if (source == "start") {
      HITD_ASSIGN_OR_RETURN(ChangeSnapshot snapshot, SnapshotAtStart());
      HITD_ASSIGN_OR_RETURN(count, RecordInheritance(daemon_, clone.origin, snapshot));
      when = fmt::format(" as of hitd's start, {}", Ago(std::time(nullptr) - started_));
    } else if (source == "now") {
      HITD_ASSIGN_OR_RETURN(ChangeSnapshot snapshot, daemon_.Changes(0, ""));
      HITD_ASSIGN_OR_RETURN(count, RecordInheritance(daemon_, clone.origin, snapshot));
      when = " as of now";
    } else if (source != "nothing") {
      HITD_ASSIGN_OR_RETURN(count, InheritFrom(source, clone.origin));
    }
    HITD_RETURN_IF_ERROR(WriteHostNote(daemon_, clone));
    identity_.note = clone;
    identity_.records = {};
    PrintError(fmt::format("{} is a new origin. It leaves out as inherited the values of {}{}.",
                           options_.host, FormatCount(count, "counter"), when));
    return absl::OkStatus();
  }

  absl::StatusOr<ChangeSnapshot> SnapshotAtStart() {
    const int64_t stopped_run = identity_.note.stopped_run;
    if (stopped_run != 0 && started_ > stopped_run + kUptimeErrorS) {
      return absl::AbortedError(
          fmt::format("hitd was restarted after the copy was made, so what it started with may "
                      "include its own counts.\n{}",
                      kOtherSources));
    }
    absl::StatusOr<ChangeSnapshot> snapshot = daemon_.Changes(kFeedAtStart, "");
    if (!absl::IsFailedPrecondition(snapshot.status())) return snapshot;
    return absl::AbortedError(
        fmt::format("hitd has not kept the state that it started with.\n{}", kOtherSources));
  }

  absl::StatusOr<int64_t> InheritFrom(const std::string& socket, uint64_t origin) {
    HITD_ASSIGN_OR_RETURN(Client copy, ConnectForFeed(socket));
    HITD_ASSIGN_OR_RETURN(const ServerInfo info, copy.Info());
    HITD_ASSIGN_OR_RETURN(const std::optional<HostNote> note, ReadHostNote(copy));
    const bool is_ancestor = !note || (note->origin == identity_.note.origin &&
                                       note->newest() <= identity_.note.newest());
    if (!is_ancestor || info.Integer("total_increments") != 0) {
      return absl::AbortedError(
          fmt::format("the hitd at {} has counted or shipped since the copy was made; start one on "
                      "an untouched copy",
                      socket));
    }
    HITD_ASSIGN_OR_RETURN(ChangeSnapshot snapshot, copy.Changes(0, ""));
    return RecordInheritance(daemon_, origin, snapshot);
  }

  Client& daemon_;
  ClickHouse& server_;
  const Fleet& fleet_;
  const ShipOptions& options_;
  const ServerInfo info_;
  const int64_t started_;
  Identity identity_;
};

}  // namespace

absl::StatusOr<Identity> SettleIdentity(Client& daemon, ClickHouse& server, const Fleet& fleet,
                                        const ShipOptions& options) {
  HITD_ASSIGN_OR_RETURN(ServerInfo info, daemon.Info());
  return Inquiry(daemon, server, fleet, options, std::move(info)).Settle();
}

uint64_t RandomBits() {
  std::random_device source;
  return std::uniform_int_distribution<uint64_t>()(source);
}

absl::StatusOr<Client> ConnectForFeed(const std::string& socket) {
  return Client::Connect({.socket = socket, .timeout = std::chrono::minutes(10)});
}

}  // namespace hitd::fleet
