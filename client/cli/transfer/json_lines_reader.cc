#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>

#include "client/cli/transfer/json_lines.h"
#include "client/cli/transfer/tables/record_reader.h"
#include "client/terminal/quantities.h"

namespace hitd {
namespace {

using Json = nlohmann::json;

bool Consume(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

std::string_view ConsumePlainText(std::string_view& text) {
  const std::string_view plain(text.begin(), std::ranges::find_if_not(text, IsPlainInJson));
  text.remove_prefix(plain.size());
  return plain;
}

// Nearly every line is a counter, just as it was written. The parser takes ten times as long.
std::optional<Row> ReadPlainCounter(std::string_view line) {
  if (!Consume(line, R"({"key":")")) return std::nullopt;
  Row row = {.key = ConsumePlainText(line)};
  if (!Consume(line, R"(","total":)")) return std::nullopt;
  const std::string_view digits(
      line.begin(), std::ranges::find_if(line, [](char c) { return c == ',' || c == '}'; }));
  const std::optional<int64_t> total = ParsePlainInteger(digits);
  if (!total) return std::nullopt;
  row.total = *total;
  line.remove_prefix(digits.size());
  if (Consume(line, R"(,"history":")")) {
    row.history = ConsumePlainText(line);
    if (!Consume(line, "\"")) return std::nullopt;
  }
  return line == "}" ? std::optional(row) : std::nullopt;
}

// An object of scalars. Refusing to nest keeps a damaged line from filling memory.
Json ParseFlatObject(std::string_view line) {
  const auto keep_flat = [](int depth, Json::parse_event_t event, const Json&) {
    if (event == Json::parse_event_t::array_start ||
        (event == Json::parse_event_t::object_start && depth > 0)) {
      throw std::invalid_argument("nested");
    }
    return true;
  };
  try {
    return Json::parse(line, keep_flat, false);
  } catch (const std::invalid_argument&) {
    return nullptr;
  }
}

std::optional<int64_t> IntegerIn(const Json& value, int64_t min, int64_t max) {
  if (!value.is_number_integer() || (value.is_number_unsigned() && value > uint64_t{INT64_MAX})) {
    return std::nullopt;
  }
  const auto integer = value.get<int64_t>();
  return integer >= min && integer <= max ? std::optional(integer) : std::nullopt;
}

// A line's fields, as a row that borrows from this and from the JSON.
class RowFields {
 public:
  // False if the field is unknown, repeats another, or is of the wrong kind.
  bool Take(const std::string& name, const Json& value) {
    if (name == "key" || name == "key_base64") return TakeBytes(name, value, key_);
    if (name == "value" || name == "value_base64") return TakeBytes(name, value, value_);
    if (name == "history") {
      if (value.is_string()) row_.history = value.get_ref<const std::string&>();
      return value.is_string();
    }
    const std::optional<int64_t> number =
        IntegerIn(value, name == "total" ? INT64_MIN : 0, name == "flags" ? UINT32_MAX : INT64_MAX);
    if (!number) return false;
    if (name == "total") return !std::exchange(value_, std::to_string(*number));
    if (name == "flags") row_.flags = *number;
    if (name == "expires_at_ms") row_.expires_at_ms = *number;
    return name == "flags" || name == "expires_at_ms";
  }

  std::optional<Row> Finish() {
    if (!key_ || (!value_ && row_.history.empty())) return std::nullopt;
    row_.key = *key_;
    row_.holds = Row::Holds::kOnlyHistory;
    if (value_) row_.SetValue(*value_);
    return row_;
  }

 private:
  static bool TakeBytes(const std::string& name, const Json& value,
                        std::optional<std::string>& bytes) {
    if (bytes || !value.is_string()) return false;
    const auto& text = value.get_ref<const std::string&>();
    if (name.ends_with("_base64")) return absl::Base64Unescape(text, &bytes.emplace());
    bytes = text;
    return true;
  }

  Row row_;
  std::optional<std::string> key_;
  std::optional<std::string> value_;
};

class ExportReader {
 public:
  ExportReader(LineReader& lines, std::string& zone, RowSink sink)
      : lines_(lines), zone_(zone), sink_(sink) {}

  absl::Status Run() {
    lines_.Rewind();
    while (const std::optional<std::string_view> line = lines_.Next()) {
      if (absl::Status read = Read(WithoutPadding(*line)); !read.ok()) return read;
    }
    if (!lines_.status().ok()) return lines_.status();
    return is_open_ ? CutOff() : absl::OkStatus();
  }

 private:
  absl::Status Read(std::string_view line) {
    if (line.empty()) return absl::OkStatus();
    if (const std::optional<Row> row = ReadPlainCounter(line)) return PassOn(*row);
    const Json json = ParseFlatObject(line);
    if (!json.is_object()) {
      return is_open_ && !lines_.line_was_ended() ? CutOff()
                                                  : Fault("it is not a flat JSON object");
    }
    if (json.contains("error")) return Fault("the export failed here; export it again");
    if (json.contains("format")) return Open(json);
    if (!is_open_) return NotAnExport();
    if (json.contains("end")) return Close(json);
    RowFields fields;
    for (const auto& [name, value] : json.items()) {
      if (fields.Take(name, value)) continue;
      return Fault(fmt::format("a row cannot have {} as its {}{}", Quoted(value.dump()),
                               Quoted(name),
                               value.is_number_float() ? "; it takes a whole 64-bit number" : ""));
    }
    const std::optional<Row> row = fields.Finish();
    return row ? PassOn(*row) : Fault("a row needs a key, and a total, a value or history");
  }

  absl::Status PassOn(Row row) {
    if (!is_open_) return NotAnExport();
    ++rows_;
    row.line = lines_.line_number();
    return sink_(row);
  }

  absl::Status Open(const Json& json) {
    if (is_open_) return CutOff();
    const Json zone = json.value("zone", Json());
    if (json["format"] != kJsonFormatName || !zone.is_string()) return NotAnExport();
    if (json.value("version", Json()) != kJsonFormatVersion) {
      return Fault("this export is in a format of another version; import it with a newer hit");
    }
    zone_ = zone.get<std::string>();
    is_open_ = true;
    rows_ = 0;
    return absl::OkStatus();
  }

  absl::Status Close(const Json& json) {
    is_open_ = false;
    if (!json.contains("rows") || json["rows"] == rows_) return absl::OkStatus();
    return Fault(fmt::format(R"(the export had {} rows, and has {}; if you took some out on )"
                             R"(purpose, make this line {{"end":true}})",
                             json["rows"].dump(), rows_));
  }

  absl::Status Fault(std::string_view cause) const {
    return LineError(lines_.line_number(), cause);
  }
  absl::Status CutOff() const {
    return Fault(fmt::format("the export is cut off here, after {}; export it again",
                             FormatCount(rows_, "row")));
  }
  absl::Status NotAnExport() const {
    return Fault("this JSON is not from `hit export --json`, which opens with a \"format\" line");
  }

  LineReader& lines_;
  std::string& zone_;
  const RowSink sink_;
  bool is_open_ = false;
  int64_t rows_ = 0;
};

}  // namespace

bool IsJsonLines(LineReader& lines) {
  lines.Rewind();
  std::optional<std::string_view> line;
  while ((line = lines.Next()) && WithoutPadding(*line).empty()) {
  }
  std::string_view text = WithoutPadding(line.value_or(""));
  // A key such as {user:1} may start a CSV file.
  return Consume(text, "{") && (text.empty() || WithoutPadding(text).starts_with('"'));
}

absl::Status ReadJsonLines(LineReader& lines, std::string& zone, RowSink sink) {
  return ExportReader(lines, zone, sink).Run();
}

}  // namespace hitd
