#include "tools/fleet/ship/host_note.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "storage/status_macros.h"

namespace hitd::fleet {
namespace {

constexpr char kName[] = "fleet";

}  // namespace

bool HostNote::Made(Stamp stamp) const { return std::ranges::binary_search(stamps, stamp); }

absl::StatusOr<std::optional<HostNote>> ReadHostNote(Client& daemon) {
  HITD_ASSIGN_OR_RETURN(const std::optional<std::string> text, daemon.Note(kName));
  if (!text) return std::nullopt;
  HostNote note;
  std::istringstream words(*text);
  const bool has_fields = static_cast<bool>(words >> note.origin >> note.cloned_for >>
                                            note.listed >> note.seen >> note.stopped_run);
  for (Stamp stamp = 0; words >> stamp;) note.stamps.push_back(stamp);
  if (has_fields && words.eof()) return note;
  return absl::DataLossError(
      "hitd's note \"fleet\" is not one that hit-fleet wrote; empty it with HIT.SETNOTE, and then "
      "ship with --restored");
}

absl::Status WriteHostNote(Client& daemon, const HostNote& note) {
  HITD_RETURN_IF_ERROR(daemon.SetNote(
      kName, fmt::format("{} {} {} {} {} {}", note.origin, note.cloned_for, note.listed, note.seen,
                         note.stopped_run, fmt::join(note.stamps, " "))));
  return daemon.Sync();
}

}  // namespace hitd::fleet
