#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "tools/fleet/clickhouse/endpoint.h"
#include "tools/fleet/clickhouse/result.h"
#include "tools/fleet/clickhouse/row_binary.h"

namespace hitd::fleet {

// One HTTP connection, for one thread at a time. A statement succeeds on every shard or fails,
// though a failed insert may have left some of its rows. A missing table or database is kNotFound,
// and a merge that cannot start yet is kResourceExhausted.
class ClickHouse {
 public:
  explicit ClickHouse(Endpoint endpoint, std::chrono::seconds timeout = std::chrono::minutes(10));

  // `setting` is like "name=1".
  absl::Status Execute(const std::string& statement, std::string_view setting = "");
  absl::StatusOr<Result> Select(const std::string& query);
  // `rows` have all of the table's columns, in order.
  absl::Status Insert(std::string_view table, const RowBinary& rows);

  // The table's name in SQL, with its database.
  std::string Table(std::string_view name) const;

  const Endpoint& endpoint() const { return endpoint_; }

 private:
  absl::StatusOr<std::string> Post(const std::string& parameters, std::string_view body);
  absl::Status Refusal(long http_status, std::string reply) const;

  Endpoint endpoint_;
  std::unique_ptr<void, void (*)(void*)> curl_;
};

}  // namespace hitd::fleet
