#include "client/cli/json.h"

#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>

#include "client/terminal/text.h"

namespace hitd {
namespace {

using Json = nlohmann::ordered_json;

bool IsUtf8(const Json& text) {
  try {
    text.dump();
    return true;
  } catch (const Json::type_error&) {
    return false;
  }
}

Json ToJson(const JsonObject& object) {
  Json json = Json::object();
  for (const JsonField& field : object) {
    json[field.name] = std::visit([](const auto& value) { return Json(value); }, field.value);
    const auto* text = std::get_if<std::string>(&field.value);
    if (text != nullptr && !IsUtf8(*text)) json[field.name + "_base64"] = absl::Base64Escape(*text);
  }
  return json;
}

std::string Line(const Json& json) {
  const auto dump = [&json](bool ascii_only) {
    return json.dump(-1, ' ', ascii_only, Json::error_handler_t::replace);
  };
  // JSON lets some characters through that drive a terminal.
  const std::string readable = dump(false);
  return (Printable(readable) == readable ? readable : dump(true)) + '\n';
}

}  // namespace

std::string JsonLine(const JsonObject& object) { return Line(ToJson(object)); }

std::string JsonArrayLine(const std::vector<JsonObject>& objects) {
  Json array = Json::array();
  for (const JsonObject& object : objects) array.push_back(ToJson(object));
  return Line(array);
}

}  // namespace hitd
