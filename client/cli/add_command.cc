#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <cstdint>

#include "client/cli/commands.h"
#include "client/cli/totals.h"

namespace hitd {

ExitStatus RunAdd(const Invocation& invocation, const std::string& key, const std::string& amount) {
  // CLI11 would read 010 as octal and 0x10 as hexadecimal.
  int64_t delta = 0;
  if (!absl::SimpleAtoi(amount, &delta)) {
    return invocation.Fail(fmt::format(
        "N must be a whole number in plain digits, such as 1000 or -3, that fits in 64 bits; "
        "\"{}\" is not",
        amount));
  }
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  const absl::StatusOr<int64_t> total = client->Add(key, delta);
  if (!total.ok()) return invocation.FailWrite(total.status());

  const Format format = invocation.format();
  if (format == Format::kJson) return PrintResult(JsonLine(TotalAsJson(key, *total)));
  if (format == Format::kTerminal) return PrintResult(TotalsTable({key}, {*total}));
  return PrintResult(fmt::format("{}\n", *total));
}

}  // namespace hitd
