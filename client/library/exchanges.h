// Steps that Client's calls share. Internal to the library.

#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/library/connection.h"
#include "client/library/request.h"

namespace hitd {

absl::Status CheckKey(std::string_view key);

// Parts that each fit a RequestBudget.
absl::StatusOr<std::vector<std::span<const std::string>>> SplitIntoRequests(
    std::span<const std::string> keys);

Request MakeRequest(std::string_view command, std::span<const std::string> arguments);

absl::Status UnexpectedReply(const Connection& connection);

// For a reply that is an array of `count` integers.
absl::StatusOr<std::vector<int64_t>> AskForIntegers(Connection& connection, const Request& request,
                                                    size_t count, Connection::Timeout timeout);

// Sends `command KEY` for each key, many at a time. For commands whose replies are short.
absl::StatusOr<std::vector<Connection::Reply>> AskOfEach(Connection& connection,
                                                         std::string_view command,
                                                         std::span<const std::string> keys,
                                                         Connection::Timeout timeout);

}  // namespace hitd
