#pragma once

#include <memory>
#include <utility>
#include <vector>

#include <absl/status/statusor.h>

#include "daemon/net/listener.h"
#include "daemon/net/socket_file.h"
#include "daemon/settings.h"

namespace hitd::daemon {

// Puts the paths of `inherited` in place of those in `settings`.
void PreferInherited(const std::vector<ListeningSocket>& inherited, Settings& settings);

// All that the daemon listens on: the sockets that it inherited, and its own for a protocol that
// has none among them.
class Sockets {
 public:
  // Reserves the paths of its own, for as long as it lives.
  static absl::StatusOr<Sockets> Claim(std::vector<ListeningSocket> inherited,
                                       const Settings& settings);

  // Call it once.
  absl::StatusOr<std::vector<ListeningSocket>> Listen();

 private:
  std::vector<ListeningSocket> inherited_;
  std::vector<std::pair<Protocol, std::unique_ptr<SocketFile>>> own_;
};

}  // namespace hitd::daemon
