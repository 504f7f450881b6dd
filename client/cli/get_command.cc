#include <absl/strings/str_join.h>

#include <cstdint>

#include "client/cli/commands.h"
#include "client/cli/totals.h"

namespace hitd {

ExitStatus RunGet(const Invocation& invocation, const std::vector<std::string>& keys) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  const absl::StatusOr<std::vector<int64_t>> totals = client->Get(keys);
  if (!totals.ok()) return invocation.Fail(totals.status());

  const Format format = invocation.format();
  if (format == Format::kTerminal) return PrintResult(TotalsTable(keys, *totals));
  if (format == Format::kPlain) return PrintResult(absl::StrJoin(*totals, "\n") + '\n');
  std::vector<JsonObject> objects;
  objects.reserve(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) objects.push_back(TotalAsJson(keys[i], (*totals)[i]));
  return PrintResult(JsonArrayLine(objects));
}

}  // namespace hitd
