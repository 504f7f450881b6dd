#include <fmt/core.h>

#include <utility>

#include "client/cli/commands.h"
#include "client/cli/views/contents_view.h"

namespace hitd {

ExitStatus RunGet(const Invocation& invocation, const std::vector<std::string>& keys) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  absl::StatusOr<std::vector<KeyContent>> contents = client->Read(keys);
  if (!contents.ok()) return invocation.Fail(contents.status());
  ContentsView view;
  for (size_t i = 0; i < keys.size(); ++i) {
    if ((*contents)[i].type == KeyContent::Type::kLimit) {
      return invocation.Fail(fmt::format(
          "\"{}\" holds a limit; ask about it with `hit limit KEY MAX WINDOW --peek`", keys[i]));
    }
    view.rows.push_back({keys[i], std::move((*contents)[i])});
  }
  return PrintView(Render(view, invocation.output()));
}

}  // namespace hitd
