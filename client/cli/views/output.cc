#include "client/cli/views/output.h"

#include <unistd.h>

namespace hitd {

Output Output::Standard(bool json, bool csv) {
  Output output = {.is_terminal = isatty(STDOUT_FILENO) != 0, .screen = Screen::Of(STDOUT_FILENO)};
  if (output.is_terminal) output.format = Format::kTerminal;
  if (csv) output.format = Format::kCsv;
  if (json) output.format = Format::kJson;
  return output;
}

JsonObject Output::Completed(JsonObject object) const {
  object.insert(object.end(), more_json.begin(), more_json.end());
  return object;
}

}  // namespace hitd
