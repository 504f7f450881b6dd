// Where ClickHouse is, and who asks. No message from here quotes a password or a URL as typed.

#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>
#include <vector>

namespace hitd::fleet {

// The flags as typed. The environment stands in for those that are missing.
struct EndpointWords {
  std::optional<std::string> urls;  // With commas between them.
  std::optional<std::string> user;
  std::optional<std::string> password_file;
  std::optional<std::string> ca_file;
  std::optional<std::string> database;
  bool allow_clear_password = false;
};

struct Endpoint {
  std::string url;  // Without credentials or a query, and so fit for messages.
  bool is_tls = false;
  std::string user;
  std::string password;
  std::string ca_file;   // Empty means the system's.
  std::string database;  // A plain name, safe in SQL.
};

// One for each URL, and at least one.
absl::StatusOr<std::vector<Endpoint>> ResolveEndpoints(const EndpointWords& words);

}  // namespace hitd::fleet
