#include "client/cli/transfer/csv_format.h"

#include <absl/time/time.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "client/cli/transfer/encoding.h"
#include "client/terminal/csv.h"

namespace hitd {
namespace {

constexpr std::string_view kEscape = "\\x";
constexpr size_t kEscapeBytes = 4;
constexpr char kTimeFormat[] = "%Y-%m-%dT%H:%M:%E3SZ";

std::string Escaped(std::string_view key) {
  std::string text(key.empty() ? kEscape : "");
  while (!key.empty()) {
    const auto byte = static_cast<unsigned char>(key.front());
    const bool is_special = byte < ' ' || byte == 0x7f || key.starts_with(kEscape);
    const size_t size = is_special ? 0 : Utf8CharacterSize(key);
    if (size == 0) text += fmt::format("{}{:02x}", kEscape, byte);
    text += key.substr(0, size);
    key.remove_prefix(std::max<size_t>(size, 1));
  }
  return text;
}

}  // namespace

void AppendCsvHeader(std::string& out) { out += fmt::format("{}\n", fmt::join(kCsvColumns, ",")); }

void AppendCsvRow(std::string& out, std::string_view key, int64_t total, int64_t expires_at_ms) {
  const auto is_plain = [](unsigned char c) { return c >= ' ' && c < 0x7f && c != '\\'; };
  if (!key.empty() && std::ranges::all_of(key, is_plain)) {
    AppendCsvText(out, key);
  } else {
    AppendCsvText(out, Escaped(key));
  }
  out += ',';
  AppendCsvCount(out, total);
  out += ',';
  if (expires_at_ms != 0) {
    out += absl::FormatTime(kTimeFormat, absl::FromUnixMillis(expires_at_ms), absl::UTCTimeZone());
  }
  out += '\n';
}

std::string_view UnescapeCsvKey(std::string_view cell, std::string& storage) {
  if (cell == kEscape) return "";
  if (cell.find(kEscape) == std::string_view::npos) return cell;
  storage.clear();
  while (!cell.empty()) {
    uint8_t byte = 0;
    const bool is_escape =
        cell.size() >= kEscapeBytes && cell.starts_with(kEscape) &&
        std::from_chars(cell.data() + kEscape.size(), cell.data() + kEscapeBytes, byte, 16).ptr ==
            cell.data() + kEscapeBytes;
    storage += is_escape ? static_cast<char>(byte) : cell.front();
    cell.remove_prefix(is_escape ? kEscapeBytes : 1);
  }
  return storage;
}

std::optional<int64_t> ParseCsvExpiry(std::string_view cell) {
  if (cell.empty()) return 0;
  std::string text(cell);
  std::ranges::replace(text, ' ', 'T');
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, text, &time, nullptr)) {
    return std::nullopt;
  }
  return std::max<int64_t>(absl::ToUnixMillis(time), 1);
}

}  // namespace hitd
