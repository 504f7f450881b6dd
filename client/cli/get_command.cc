#include <fmt/core.h>

#include "client/cli/commands.h"
#include "client/cli/contents.h"

namespace hitd {
namespace {

std::string AsPlainText(const std::vector<KeyContent>& contents) {
  std::string text;
  for (const KeyContent& content : contents) {
    const bool is_bytes = content.type == KeyContent::Type::kBytes;
    // So that `hit get KEY > FILE` gives back what `hit set KEY - < FILE` stored.
    if (is_bytes && contents.size() == 1) return content.bytes;
    text += is_bytes ? content.bytes : std::to_string(content.total);
    text += '\n';
  }
  return text;
}

}  // namespace

ExitStatus RunGet(const Invocation& invocation, const std::vector<std::string>& keys) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  const absl::StatusOr<std::vector<KeyContent>> contents = client->Read(keys);
  if (!contents.ok()) return invocation.Fail(contents.status());
  for (size_t i = 0; i < keys.size(); ++i) {
    if ((*contents)[i].type != KeyContent::Type::kLimit) continue;
    return invocation.Fail(fmt::format(
        "\"{}\" holds a limit; ask about it with `hit limit KEY MAX WINDOW --peek`", keys[i]));
  }

  const Format format = invocation.format();
  if (format == Format::kTerminal) return PrintResult(ContentsTable(keys, *contents));
  if (format == Format::kPlain) return PrintResult(AsPlainText(*contents));
  std::vector<JsonObject> objects;
  objects.reserve(keys.size());
  for (size_t i = 0; i < keys.size(); ++i)
    objects.push_back(ContentAsJson(keys[i], (*contents)[i]));
  return PrintResult(JsonArrayLine(objects));
}

}  // namespace hitd
