#include "client/cli/contents.h"

#include <unistd.h>

#include <algorithm>

#include "client/terminal/quantities.h"
#include "client/terminal/table.h"
#include "client/terminal/text.h"

namespace hitd {

JsonObject ContentAsJson(const std::string& key, const KeyContent& content) {
  if (content.type == KeyContent::Type::kBytes) return {{"key", key}, {"value", content.bytes}};
  if (content.type == KeyContent::Type::kLimit) return {{"key", key}, {"limit", true}};
  return {{"key", key}, {"total", content.total}};
}

std::string ContentAsText(const KeyContent& content) {
  if (content.type == KeyContent::Type::kBytes) return '"' + content.bytes + '"';
  return content.type == KeyContent::Type::kLimit ? "(limit)" : FormatCount(content.total);
}

std::string ContentsTable(const std::vector<std::string>& keys,
                          const std::vector<KeyContent>& contents) {
  const bool has_bytes =
      std::ranges::count(contents, KeyContent::Type::kBytes, &KeyContent::type) > 0;
  Table table({Table::Align::kLeft, has_bytes ? Table::Align::kLeft : Table::Align::kRight});
  table.AddRow({"KEY", has_bytes ? "VALUE" : "TOTAL"});
  for (size_t i = 0; i < keys.size(); ++i) table.AddRow({keys[i], ContentAsText(contents[i])});
  // A long value wraps anyway, so shortening the keys for it would gain nothing.
  return has_bytes ? table.Render() : table.Render(TerminalColumns(STDOUT_FILENO));
}

}  // namespace hitd
