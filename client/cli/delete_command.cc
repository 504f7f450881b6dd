#include <fmt/core.h>

#include <cstdint>

#include "client/cli/commands.h"
#include "client/terminal/quantities.h"

namespace hitd {

ExitStatus RunDelete(const Invocation& invocation, const std::vector<std::string>& keys,
                     bool with_history) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  const absl::StatusOr<int64_t> deleted =
      with_history ? client->Forget(keys) : client->Delete(keys);
  if (!deleted.ok()) return invocation.FailWrite(deleted.status());

  const Format format = invocation.format();
  if (format == Format::kJson) return PrintResult(JsonLine({{"deleted", *deleted}}));
  if (format == Format::kCsv) return PrintResult(fmt::format("deleted\n{}\n", *deleted));
  if (format == Format::kPlain) return PrintResult(fmt::format("{}\n", *deleted));
  // A key that is already gone may still have had history.
  return PrintResult(fmt::format(
      "Deleted {}.{}\n", FormatCount(*deleted, "key"),
      with_history ? keys.size() == 1 ? " Its history is erased." : " Their history is erased."
                   : ""));
}

}  // namespace hitd
