#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "client/cli/invocation.h"
#include "client/cli/views/times.h"
#include "tools/fleet/commands.h"
#include "tools/fleet/query/hosts.h"
#include "tools/fleet/query/timeline.h"

namespace hitd::fleet {

// What get, sum, top and history share. Every answer names the hosts that it is not current for,
// and those whose --prefix leaves out some of what was asked.
class Reader {
 public:
  // Fails if a shard is down, or lacks a host's rows.
  static absl::StatusOr<Reader> Open(const Context& context, const QueryOptions& options);

  // In --zone, else in the zone that the hosts share, else in this system's.
  absl::StatusOr<LocalClock> Clock(Timeline& timeline) const;

  std::string HostName(uint64_t origin) const;

  // Each says what the answer is about.
  void AskAboutKeys(std::span<const std::string> keys);
  void AskAboutPrefix(const std::string& prefix);

  template <typename View>
  ExitStatus Print(const View& view) const {
    const ExitStatus printed = PrintView(Render(view, OutputWithHosts()));
    WarnOfHosts();
    return printed;
  }

  ClickHouse server;
  Roster roster;

 private:
  Reader(const Context& context, const QueryOptions& options)
      : server(context.servers.front()), invocation_(&context.invocation), options_(&options) {}

  Output OutputWithHosts() const;
  void WarnOfHosts() const;

  const Invocation* invocation_;
  const QueryOptions* options_;
  std::vector<Host> partial_hosts_;
};

}  // namespace hitd::fleet
