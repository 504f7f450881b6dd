#include "tools/fleet/clickhouse/result.h"

#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>

#include <exception>

namespace hitd::fleet {
namespace {

using Json = nlohmann::json;

Row::Cell CellOf(const Json& value, const Json& column) {
  if (column.at("type") == "String") return absl::HexStringToBytes(value.get<std::string>());
  // Whether 64-bit numbers come in quotes depends on the server's version and settings.
  return value.is_string() ? uint64_t{std::stoull(value.get<std::string>())}
                           : value.get<uint64_t>();
}

Row RowOf(const Json& values, const Json& columns) {
  std::vector<Row::Cell> cells;
  cells.reserve(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) cells.push_back(CellOf(values.at(i), columns[i]));
  return Row(std::move(cells));
}

}  // namespace

absl::StatusOr<Result> ParseResult(const std::string& reply) {
  try {
    const Json json = Json::parse(reply);
    if (json.contains("exception")) return absl::UnavailableError("the query failed midway");
    Result result = {.rows_before_limit = json.value("rows_before_limit_at_least", int64_t{0})};
    const Json& columns = json.at("meta");
    for (const Json& values : json.at("data")) result.rows.push_back(RowOf(values, columns));
    if (json.contains("totals")) result.totals = RowOf(json["totals"], columns);
    return result;
  } catch (const std::exception&) {
    return absl::UnavailableError("the reply is no whole result; is this ClickHouse's HTTP port?");
  }
}

}  // namespace hitd::fleet
