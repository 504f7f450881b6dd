#include "client/cli/json.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <nlohmann/json.hpp>

#include "client/terminal/quantities.h"
#include "client/terminal/text.h"

namespace hitd {
namespace {

using Json = nlohmann::json;

bool IsUtf8(const Json& text) {
  try {
    text.dump();
    return true;
  } catch (const Json::type_error&) {
    return false;
  }
}

std::string Encoded(const JsonObject& object);

struct ValueEncoder {
  template <typename Scalar>
  std::string operator()(const Scalar& scalar) const {
    return Json(scalar).dump();
  }

  std::string operator()(const absl::int128& number) const { return PlainDigits(number); }

  std::string operator()(const std::string& text) const {
    const auto dump = [&text](bool ascii_only) {
      return Json(text).dump(-1, ' ', ascii_only, Json::error_handler_t::replace);
    };
    // JSON lets some characters through that drive a terminal.
    const std::string readable = dump(false);
    return Printable(readable) == readable ? readable : dump(true);
  }

  std::string operator()(const std::vector<JsonObject>& objects) const {
    std::string text = "[";
    for (const JsonObject& object : objects) {
      absl::StrAppend(&text, text.size() > 1 ? "," : "", Encoded(object));
    }
    return text + ']';
  }
};

std::string Encoded(const JsonObject& object) {
  std::string text = "{";
  for (const JsonField& field : object) {
    absl::StrAppend(&text, text.size() > 1 ? ",\"" : "\"", field.name,
                    "\":", std::visit(ValueEncoder(), field.value));
    if (const auto* bytes = std::get_if<std::string>(&field.value);
        bytes != nullptr && !IsUtf8(*bytes)) {
      absl::StrAppend(&text, ",\"", field.name, "_base64\":\"", absl::Base64Escape(*bytes), "\"");
    }
  }
  return text + '}';
}

}  // namespace

JsonValue NumberOrNull(const std::optional<absl::int128>& number) {
  return number ? JsonValue(*number) : JsonValue(nullptr);
}

std::string JsonLine(const JsonObject& object) { return Encoded(object) + '\n'; }

std::string JsonArrayLine(const std::vector<JsonObject>& objects) {
  return ValueEncoder()(objects) + '\n';
}

}  // namespace hitd
