#include <fmt/core.h>

#include <cstdint>

#include "client/cli/commands.h"
#include "client/terminal/quantities.h"

namespace hitd {

ExitStatus RunDelete(const Invocation& invocation, const std::vector<std::string>& keys) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  const absl::StatusOr<int64_t> deleted = client->Delete(keys);
  if (!deleted.ok()) return invocation.FailWrite(deleted.status());

  const Format format = invocation.format();
  if (format == Format::kJson) return PrintResult(JsonLine({{"deleted", *deleted}}));
  if (format == Format::kPlain) return PrintResult(fmt::format("{}\n", *deleted));
  return PrintResult(fmt::format("Deleted {}.\n", FormatCount(*deleted, "key")));
}

}  // namespace hitd
