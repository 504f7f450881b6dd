#include <fmt/core.h>

#include "client/cli/commands.h"
#include "client/terminal/quantities.h"

namespace hitd {
namespace {

std::string Render(const std::string& key, const AttemptReply& reply, bool peek, Format format) {
  if (format == Format::kPlain) return fmt::format("{}\n", reply.remaining);
  if (format == Format::kJson) {
    return JsonLine({{"key", key},
                     {"allowed", reply.allowed},
                     {"remaining", reply.remaining},
                     {"retry_after_ms", reply.retry_after.count()}});
  }
  if (!reply.allowed) return "";  // The refusal says it all.
  return fmt::format("{}; {} left.\n", peek ? "Would be allowed" : "Allowed",
                     FormatCount(reply.remaining));
}

}  // namespace

ExitStatus RunLimit(const Invocation& invocation, const ActionLimit& limit,
                    const AttemptOptions& options) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  const absl::StatusOr<AttemptReply> reply = client->Attempt({&limit, 1}, options);
  if (!reply.ok()) {
    return options.peek ? invocation.Fail(reply.status())
                        : invocation.FailWrite(reply.status(), "hit limit --peek");
  }

  const std::string result = Render(limit.key, *reply, options.peek, invocation.format());
  if (reply->allowed) return PrintResult(result);
  const auto wait = std::chrono::ceil<std::chrono::seconds>(reply->retry_after);
  return PrintRefusal(
      result, fmt::format("denied: {} of {} left; retry in {}", FormatCount(reply->remaining),
                          FormatCount(limit.max), FormatDuration(wait)));
}

}  // namespace hitd
