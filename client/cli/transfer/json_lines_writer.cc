#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>
#include <fmt/core.h>

#include <algorithm>

#include "client/cli/json.h"
#include "client/cli/transfer/encoding.h"
#include "client/cli/transfer/json_lines.h"

namespace hitd {
namespace {

// Text that is safe on a terminal as well: other bytes make the whole of it Base64.
bool IsText(std::string_view bytes) {
  while (!bytes.empty()) {
    const size_t size = Utf8CharacterSize(bytes);
    const bool is_c1_control = size == 2 && bytes.substr(0, 2) < "\u00a0";
    if (size == 0 || is_c1_control) return false;
    bytes.remove_prefix(size);
  }
  return true;
}

// JsonLine would do, but takes ten times as long over a million keys.
void AppendBytes(std::string& out, std::string_view name, const std::string& bytes) {
  out.append(1, '"').append(name);
  if (std::ranges::all_of(bytes, IsPlainInJson)) {
    out.append("\":\"").append(bytes);
  } else if (IsText(bytes)) {
    out += "\":\"";
    for (const unsigned char byte : bytes) {
      if (byte < ' ' || byte == 0x7f) {
        out += fmt::format("\\u{:04x}", byte);
      } else {
        out.append(byte == '"' || byte == '\\' ? "\\" : "") += static_cast<char>(byte);
      }
    }
  } else {
    out.append("_base64\":\"").append(absl::Base64Escape(bytes));
  }
  out += '"';
}

}  // namespace

void AppendJsonOpening(std::string& out, const std::string& zone, int database,
                       const std::string& prefix) {
  out += JsonLine({{"format", std::string(kJsonFormatName)},
                   {"version", kJsonFormatVersion},
                   {"zone", zone},
                   {"database", int64_t{database}},
                   {"prefix", prefix},
                   {"exported_at", absl::ToUnixSeconds(absl::Now())}});
}

void AppendJsonRow(std::string& out, const KeyRow& row) {
  AppendBytes(out += '{', "key", row.key);
  if (row.content.type == KeyContent::Type::kCounter) {
    absl::StrAppend(&out, R"(,"total":)", row.content.total);
  } else if (row.content.type == KeyContent::Type::kBytes) {
    AppendBytes(out += ',', "value", row.content.bytes);
  }
  if (row.expires_at_ms != 0) absl::StrAppend(&out, R"(,"expires_at_ms":)", row.expires_at_ms);
  if (row.flags != 0) absl::StrAppend(&out, R"(,"flags":)", row.flags);
  if (!row.history.empty()) {
    absl::StrAppend(&out, R"(,"history":")", FormatBucketCounts(row.history), "\"");
  }
  out += "}\n";
}

void AppendJsonClosing(std::string& out, int64_t rows) {
  out += JsonLine({{"end", true}, {"rows", rows}});
}

}  // namespace hitd
