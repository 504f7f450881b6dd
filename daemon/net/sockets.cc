#include "daemon/net/sockets.h"

#include <algorithm>
#include <utility>

#include "storage/status_macros.h"

namespace hitd::daemon {
namespace {

const ListeningSocket* Find(const std::vector<ListeningSocket>& sockets, Protocol protocol) {
  const auto found = std::ranges::find(sockets, protocol, &ListeningSocket::protocol);
  return found == sockets.end() ? nullptr : &*found;
}

}  // namespace

void PreferInherited(const std::vector<ListeningSocket>& inherited, Settings& settings) {
  if (const auto* redis = Find(inherited, Protocol::kRedis)) settings.socket = redis->path;
  if (const auto* memcached = Find(inherited, Protocol::kMemcached)) {
    settings.memcached_socket = memcached->path;
  }
}

absl::StatusOr<Sockets> Sockets::Claim(std::vector<ListeningSocket> inherited,
                                       const Settings& settings) {
  Sockets sockets;
  // The main socket comes last: whoever finds it may take the other for granted.
  for (const auto& [protocol, path] : {std::pair(Protocol::kMemcached, settings.memcached_socket),
                                       std::pair(Protocol::kRedis, settings.socket)}) {
    if (path.empty() || Find(inherited, protocol) != nullptr) continue;
    HITD_ASSIGN_OR_RETURN(auto file,
                          SocketFile::Claim(path, settings.socket_mode, settings.socket_group));
    sockets.own_.emplace_back(protocol, std::move(file));
  }
  sockets.inherited_ = std::move(inherited);
  return sockets;
}

absl::StatusOr<std::vector<ListeningSocket>> Sockets::Listen() {
  std::vector<ListeningSocket> all = std::move(inherited_);
  for (const auto& [protocol, file] : own_) {
    HITD_ASSIGN_OR_RETURN(Descriptor descriptor, file->Listen());
    all.push_back({std::move(descriptor), file->path(), protocol});
  }
  return all;
}

}  // namespace hitd::daemon
