#include <utility>

#include "client/cli/commands.h"
#include "client/cli/daemon_clock.h"
#include "client/cli/views/top_view.h"

namespace hitd {

ExitStatus RunTop(const Invocation& invocation, const std::string& prefix, int64_t rows,
                  const RangeWords& words) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  const auto period = AskedPeriod(*client, words);
  if (!period.ok()) return invocation.Fail(period.status());
  TopView view = {.prefix = prefix, .period = *period};
  absl::StatusOr<TopReply> reply =
      client->Top(prefix, rows, view.period ? std::optional(view.period->asked) : std::nullopt);
  if (!reply.ok()) return invocation.Fail(reply.status());

  if (view.period) view.period->used = reply->used;
  view.sum = reply->sum;
  view.counters = reply->key_count;
  for (auto& [key, count] : reply->keys) view.rows.push_back({std::move(key), count});
  return PrintView(Render(view, invocation.output()));
}

}  // namespace hitd
