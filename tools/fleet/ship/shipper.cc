#include "tools/fleet/ship/shipper.h"

#include <chrono>
#include <ctime>
#include <thread>

#include "storage/status_macros.h"
#include "tools/fleet/ship/history_survey.h"
#include "tools/fleet/ship/identity.h"
#include "tools/fleet/ship/inheritance.h"
#include "tools/fleet/ship/lineage.h"
#include "tools/fleet/ship/row_sender.h"

namespace hitd::fleet {
namespace {

using Kind = Shipment::Kind;

constexpr char kTurn[] = "fleet";
constexpr std::chrono::minutes kLongestWaitForTurn(1);
constexpr std::chrono::milliseconds kTurnPollInterval(20);

// The turn lasts as long as the connection.
absl::Status WaitForTurn(Client& daemon) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestWaitForTurn;
  while (std::chrono::steady_clock::now() < deadline) {
    const absl::StatusOr<bool> held = daemon.Hold(kTurn);
    if (held.value_or(true)) return held.status();
    std::this_thread::sleep_for(kTurnPollInterval);
  }
  return absl::UnavailableError("another `hit-fleet ship` is still at work on this hitd");
}

class Attempt {
 public:
  Attempt(Client& daemon, ClickHouse& server, const Fleet& fleet, Identity identity,
          ShipOptions& options)
      : daemon_(daemon),
        server_(server),
        fleet_(fleet),
        options_(options),
        note_(std::move(identity.note)),
        records_(std::move(identity.records)),
        held_(records_.Held(fleet.shards)),
        shipment_{.origin = note_.origin,
                  .host = options.host,
                  .socket = std::move(identity.socket),
                  .prefix = options.prefix,
                  .fleet_time = fleet.now,
                  .host_time = std::time(nullptr),
                  .every_s = options.every
                                 ? std::chrono::ceil<std::chrono::seconds>(*options.every).count()
                                 : 0},
        sender_(server, shipment_, fleet.cutoffs) {}

  absl::StatusOr<ShipReport> Run() {
    HITD_ASSIGN_OR_RETURN(shipment_.zone, ReadZone(daemon_));
    HITD_ASSIGN_OR_RETURN(ChangeSnapshot snapshot, TakeSnapshot());
    HITD_RETURN_IF_ERROR(CheckSameStore());
    HITD_RETURN_IF_ERROR(TakeStamp(snapshot));
    HITD_ASSIGN_OR_RETURN(std::vector<ChangedCounter> page, snapshot.pages.Next());
    if (shipment_.is_full || !page.empty()) HITD_RETURN_IF_ERROR(Record(Kind::kBegun));
    options_.claim = Claim::kNone;
    while (!page.empty()) {
      HITD_RETURN_IF_ERROR(note_.is_clone() ? SendOwnPart(page) : Send(page));
      HITD_ASSIGN_OR_RETURN(page, snapshot.pages.Next());
    }
    HITD_RETURN_IF_ERROR(sender_.Flush());
    HITD_RETURN_IF_ERROR(SettleHistory());
    HITD_RETURN_IF_ERROR(Confirm());
    return ShipReport{shipment_.is_full, sender_.counters(), sender_.buckets()};
  }

 private:
  absl::StatusOr<ChangeSnapshot> TakeSnapshot() {
    // A clone follows all that it inherited, in case its prefix changes later.
    const std::string prefix = note_.is_clone() ? "" : shipment_.prefix;
    const Shipment* base = ChooseBase(note_, records_, fleet_.shards, shipment_);
    if (base == nullptr || options_.claim != Claim::kNone) return daemon_.Changes(0, prefix);
    HITD_ASSIGN_OR_RETURN(ChangeSnapshot snapshot, daemon_.Changes(base->version, prefix));
    // A repaired store has a new ID, and may lack rows that no feed tells of.
    if (snapshot.is_full || snapshot.store_id == base->store_id) return snapshot;
    return daemon_.Changes(0, prefix);
  }

  // While the fleet was being asked, hitd may have restarted, even on other data.
  absl::Status CheckSameStore() {
    HITD_ASSIGN_OR_RETURN(const bool has_turn, daemon_.Hold(kTurn));
    HITD_ASSIGN_OR_RETURN(const std::optional<HostNote> note, ReadHostNote(daemon_));
    if (has_turn && (note ? note->newest() : 0) == note_.newest()) return absl::OkStatus();
    return absl::UnavailableError("hitd was restarted during the shipment; ship again");
  }

  absl::Status TakeStamp(const ChangeSnapshot& snapshot) {
    shipment_.store_id = snapshot.store_id;
    shipment_.version = snapshot.version;
    shipment_.is_full = snapshot.is_full;
    if (const Shipment* confirmed = records_.Latest(Kind::kConfirmed)) {
      shipment_.floor = confirmed->floor;
      shipment_.was_cut = confirmed->was_cut || records_.Head() != confirmed;
    }
    shipment_.stamp = AddStamp(note_, records_, fleet_.shards, shipment_.host_time, RandomBits());
    return WriteHostNote(daemon_, note_);
  }

  absl::Status Send(const std::vector<ChangedCounter>& page) {
    for (const ChangedCounter& counter : page) {
      HITD_RETURN_IF_ERROR(sender_.Add(counter, counter.total, counter.history));
    }
    return absl::OkStatus();
  }

  absl::Status SendOwnPart(const std::vector<ChangedCounter>& page) {
    HITD_ASSIGN_OR_RETURN(const std::vector<OwnCounter> own,
                          LeaveOutInherited(daemon_, note_, shipment_, page));
    for (size_t i = 0; i < page.size(); ++i) {
      if (!page[i].key.starts_with(shipment_.prefix)) continue;
      HITD_RETURN_IF_ERROR(sender_.Add(page[i], own[i].total, own[i].history));
    }
    return absl::OkStatus();
  }

  absl::Status SettleHistory() {
    UnitTimes from = fleet_.cutoffs;
    if (!shipment_.is_full) from.values.fill(held_->host_time);
    HITD_ASSIGN_OR_RETURN(const HistorySurvey survey,
                          SurveyHistory(daemon_, shipment_.zone, from, std::time(nullptr)));
    const bool continues = held_ != nullptr && shipment_.prefix.starts_with(held_->prefix);
    shipment_.coverage =
        CoverageAfter(continues ? held_ : nullptr, shipment_, survey, sender_.first_day());
    if (shipment_.is_full) {
      if (shipment_.floor == 0) return absl::OkStatus();
      return sender_.CarryOver(shipment_.floor, survey.horizons);
    }
    // A bucket that arrives late would escape the erasing. Only a new floor shuts it out.
    return shipment_.was_cut && sender_.has_erased() ? Record(Kind::kResend) : absl::OkStatus();
  }

  absl::Status Confirm() {
    if (shipment_.is_full) {
      shipment_.floor = shipment_.stamp;
      shipment_.was_cut = false;
      if (note_.is_clone()) note_.listed = shipment_.stamp;
    }
    // This also makes durable what the shipment changed in the inherited counters' notes.
    if (note_.is_clone()) HITD_RETURN_IF_ERROR(WriteHostNote(daemon_, note_));
    return Record(Kind::kConfirmed);
  }

  absl::Status Record(Kind kind) {
    Shipment record = shipment_;
    record.kind = kind;
    return WriteShipment(server_, fleet_.shards, record);
  }

  Client& daemon_;
  ClickHouse& server_;
  const Fleet& fleet_;
  ShipOptions& options_;
  HostNote note_;
  const OriginRecords records_;
  const Shipment* const held_;
  Shipment shipment_;
  RowSender sender_;
};

}  // namespace

absl::StatusOr<ShipReport> Ship(ClickHouse& server, ShipOptions& options) {
  HITD_ASSIGN_OR_RETURN(Client daemon, ConnectForFeed(options.socket));
  HITD_RETURN_IF_ERROR(WaitForTurn(daemon));
  // The fleet is asked first, so that during an outage hitd does no work for it.
  HITD_ASSIGN_OR_RETURN(const Fleet fleet, ReadFleet(server));
  HITD_ASSIGN_OR_RETURN(Identity identity, SettleIdentity(daemon, server, fleet, options));
  return Attempt(daemon, server, fleet, std::move(identity), options).Run();
}

}  // namespace hitd::fleet
