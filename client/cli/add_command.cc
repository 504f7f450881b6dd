#include <fmt/core.h>

#include <cstdint>

#include "client/cli/commands.h"
#include "client/cli/views/contents_view.h"

namespace hitd {
namespace {

absl::StatusOr<AddReply> Add(Client& client, const std::string& key, int64_t delta,
                             const AddOptions& options) {
  if (options.min || options.max || options.ttl) return client.AddWithin(key, delta, options);
  const absl::StatusOr<int64_t> total = client.Add(key, delta);
  if (!total.ok()) return total.status();
  return AddReply{.added = true, .total = *total};
}

// The bound that an add was refused for. Nothing if it was for the 64 bits alone.
std::optional<std::string> CrossedBound(int64_t total, int64_t delta, const AddOptions& options) {
  int64_t sum = 0;
  const bool overflows = __builtin_add_overflow(total, delta, &sum);
  if (options.max && (overflows ? delta > 0 : sum > *options.max)) {
    return fmt::format("above --max {}", *options.max);
  }
  if (options.min && (overflows ? delta < 0 : sum < *options.min)) {
    return fmt::format("below --min {}", *options.min);
  }
  return std::nullopt;
}

std::string RenderReply(const std::string& key, const AddReply& reply, bool bounded,
                        const Output& output) {
  const Format format = output.format;
  const KeyContent content = {.type = KeyContent::Type::kCounter, .total = reply.total};
  if (format == Format::kTerminal) return Render(ContentsView{{{key, content}}}, output).text;
  if (format == Format::kPlain) return fmt::format("{}\n", reply.total);
  JsonObject object = ContentAsJson(key, content);
  if (bounded) object.push_back({"added", reply.added});
  return JsonLine(object);
}

}  // namespace

ExitStatus RunAdd(const Invocation& invocation, const std::string& key, int64_t delta,
                  const AddOptions& options) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  const absl::StatusOr<AddReply> reply = Add(*client, key, delta, options);
  if (!reply.ok()) return invocation.FailWrite(reply.status());

  const std::string result =
      RenderReply(key, *reply, options.min || options.max, invocation.output());
  if (reply->added) return PrintResult(result);
  const std::optional<std::string> bound = CrossedBound(reply->total, delta, options);
  if (!bound) return invocation.FailWrite(absl::OutOfRangeError("the total would overflow"));
  return PrintRefusal(
      result, fmt::format("refused: adding {} to {} would end {}", delta, reply->total, *bound));
}

}  // namespace hitd
