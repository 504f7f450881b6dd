#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "client/cli/transfer/encoding.h"
#include "client/cli/transfer/row.h"

namespace hitd {

// The cells of a file that does not name its encoding, as UTF-8. Excel's plain CSV is in the
// system's code page. Windows-1252 is taken for that only while its letters come a few at a time,
// as accents do: Cyrillic or Chinese would come in runs.
class CellText {
 public:
  explicit CellText(Remarks& remarks) : remarks_(remarks) {}

  // Points `cell` at `storage` if it has to change.
  absl::Status Decode(std::string_view& cell, uint64_t line, std::string& storage);

 private:
  Remarks& remarks_;
  uint64_t first_utf8_line_ = 0;
  uint64_t first_other_line_ = 0;
  std::optional<TextDecoder> decoder_;
};

}  // namespace hitd
