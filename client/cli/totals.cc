#include "client/cli/totals.h"

#include <unistd.h>

#include "client/terminal/quantities.h"
#include "client/terminal/table.h"
#include "client/terminal/text.h"

namespace hitd {

JsonObject TotalAsJson(const std::string& key, int64_t total) {
  return {{"key", key}, {"total", total}};
}

std::string TotalsTable(const std::vector<std::string>& keys, const std::vector<int64_t>& totals) {
  Table table({Table::Align::kLeft, Table::Align::kRight});
  table.AddRow({"KEY", "TOTAL"});
  for (size_t i = 0; i < keys.size(); ++i) table.AddRow({keys[i], FormatCount(totals[i])});
  return table.Render(TerminalColumns(STDOUT_FILENO));
}

}  // namespace hitd
