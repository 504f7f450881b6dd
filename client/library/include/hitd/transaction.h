#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hitd/operations.h"

namespace hitd::wire {
struct QueuedCalls;
}  // namespace hitd::wire

namespace hitd {
inline namespace api {

// Calls for Client::Commit to run as one step. Each means what Client's of that name does.
class Transaction {
 public:
  // Holds kAborted until a Commit has run the call.
  template <typename T>
  using Result = std::shared_ptr<const absl::StatusOr<T>>;

  Transaction();
  Transaction(Transaction&&) noexcept;
  Transaction& operator=(Transaction&&) noexcept;
  ~Transaction();

  Result<int64_t> Add(std::string_view key, int64_t delta = 1);
  Result<AddReply> AddWithin(std::string_view key, int64_t delta, const AddOptions& options);
  Result<AttemptReply> Attempt(std::span<const ActionLimit> limits,
                               const AttemptOptions& options = {});
  Result<bool> Set(std::string_view key, std::string_view value, const SetOptions& options = {});
  Result<std::optional<std::string>> GetValue(std::string_view key);
  Result<bool> Delete(std::string_view key);
  Result<bool> Expire(std::string_view key, const Expiry& expiry,
                      ExpireIf condition = ExpireIf::kAlways);
  Result<ReplyValue> Command(std::string_view command,
                             const std::vector<std::string>& arguments = {});

 private:
  friend class Client;

  std::unique_ptr<wire::QueuedCalls> calls_;
};

}  // namespace api
}  // namespace hitd
