#include "client/cli/commands.h"
#include "client/cli/daemon_clock.h"
#include "client/cli/views/sum_view.h"

namespace hitd {

ExitStatus RunSum(const Invocation& invocation, const std::string& prefix,
                  const RangeWords& words) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  const auto period = AskedPeriod(*client, words);
  if (!period.ok()) return invocation.Fail(period.status());
  SumView view = {.prefix = prefix, .period = *period};
  const absl::StatusOr<SumReply> reply =
      client->Sum(prefix, view.period ? std::optional(view.period->asked) : std::nullopt);
  if (!reply.ok()) return invocation.Fail(reply.status());

  if (view.period) view.period->used = reply->used;
  if (reply->known) view.sum = reply->sum;
  return PrintView(Render(view, invocation.output()));
}

}  // namespace hitd
