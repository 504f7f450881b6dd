#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace hitd::fleet {

// What the operator has said of the store. It holds for one shipment.
enum class Claim { kNone, kFull, kRestored, kCloned };

struct ShipOptions {
  std::string socket;
  std::string host;
  std::string prefix;
  std::optional<std::chrono::milliseconds> every;
  Claim claim = Claim::kNone;
  // Where a clone finds what it inherited: "start", "now", "nothing", or another hitd's socket.
  std::optional<std::string> inherited;
};

}  // namespace hitd::fleet
