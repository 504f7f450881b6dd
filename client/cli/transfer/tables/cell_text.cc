#include "client/cli/transfer/tables/cell_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace hitd {
namespace {

constexpr int kLettersInForeignRun = 3;

bool HasForeignRun(std::string_view cell) {
  const auto is_high = [](unsigned char byte, int) { return byte >= 0x80; };
  return std::search_n(cell.begin(), cell.end(), kLettersInForeignRun, 0, is_high) != cell.end();
}

absl::Status NotUtf8(uint64_t line, std::string_view what) {
  return LineError(line, fmt::format("{} is not UTF-8; name the file's encoding, as in --encoding "
                                     "windows-1251, or keep keys as they are with --encoding bytes",
                                     what));
}

}  // namespace

absl::Status CellText::Decode(std::string_view& cell, uint64_t line, std::string& storage) {
  if (IsAscii(cell)) return absl::OkStatus();
  const bool is_utf8 = IsUtf8(cell);
  uint64_t& first_line = is_utf8 ? first_utf8_line_ : first_other_line_;
  if (first_line == 0) first_line = line;
  if (first_utf8_line_ != 0 && first_other_line_ != 0) {
    return NotUtf8(first_other_line_, fmt::format("unlike line {}, it", first_utf8_line_));
  }
  if (is_utf8) return absl::OkStatus();
  if (!decoder_) {
    absl::StatusOr<TextDecoder> decoder = TextDecoder::Open("WINDOWS-1252");
    if (!decoder.ok()) return decoder.status();
    decoder_ = *std::move(decoder);
    remarks_.push_back(fmt::format(
        "read as Windows-1252, since line {} is not UTF-8; --encoding says otherwise", line));
  }
  storage.clear();
  std::string_view rest = cell;
  if (HasForeignRun(cell) || !decoder_->Decode(rest, storage)) return NotUtf8(line, Quoted(cell));
  cell = storage;
  return absl::OkStatus();
}

}  // namespace hitd
