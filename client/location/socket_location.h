// Where hitd lives when no flag says otherwise. The daemon and its clients both ask here, so they
// agree. All of these read the environment: do not call them while another thread changes it.

#pragma once

#include <filesystem>
#include <vector>

namespace hitd {

// Where a flagless hitd listens: $XDG_RUNTIME_DIR/hitd.sock, else $XDG_STATE_HOME/hitd/hitd.sock,
// else ~/.local/state/hitd/hitd.sock. Empty if that takes a home folder and the user has none.
std::filesystem::path UserSocketPath();

// Where a flagless hitd keeps its data: $XDG_DATA_HOME/hitd, else ~/.local/share/hitd. Empty if
// that takes a home folder and the user has none.
std::filesystem::path UserDataDir();

// The sockets that a client tries, in order: `chosen` alone unless it is empty, else $HITD_SOCKET
// alone, else the user's and then the system's. Looks at no file, since only connecting tells a
// live socket from a stale one.
std::vector<std::filesystem::path> SocketCandidates(const std::filesystem::path& chosen);

}  // namespace hitd
