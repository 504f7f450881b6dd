// What the files of Client's calls share.

#pragma once

#include "client/library/channel.h"
#include "client/library/reply.h"
#include "client/library/request.h"
#include "hitd/client.h"

namespace hitd {
inline namespace api {

using wire::Acknowledged;
using wire::Decode;
using wire::Field;
using wire::Request;

// The requests and decoders that Transaction uses too.
Request AddRequest(std::string_view key, int64_t delta);
Request AddWithinRequest(std::string_view key, int64_t delta, const AddOptions& options);
AddReply DecodeAdd(Field reply, int64_t delta);
Request AttemptRequest(std::span<const ActionLimit> limits, const AttemptOptions& options);
AttemptReply DecodeAttempt(Field reply);
Request SetRequest(std::string_view key, std::string_view value, const SetOptions& options);
Request ExpireRequest(std::string_view key, const Expiry& expiry, ExpireIf condition);

// Sends `command KEY` for each key, many at a time.
template <typename Decoder>
absl::StatusOr<std::vector<std::invoke_result_t<Decoder, Field>>> AskOfEach(
    wire::Channel& channel, std::string_view command, std::span<const std::string> keys,
    Decoder decode) {
  std::vector<Request> requests;
  requests.reserve(keys.size());
  for (const std::string& key : keys) requests.emplace_back(command, Request::Key{key});
  absl::StatusOr<std::vector<wire::Reply>> replies = channel.AskMany(requests);
  if (!replies.ok()) return replies.status();
  std::vector<std::invoke_result_t<Decoder, Field>> results;
  results.reserve(keys.size());
  for (wire::Reply& reply : *replies) {
    auto result = Decode(std::move(reply), decode);
    if (!result.ok()) return result.status();
    results.push_back(*std::move(result));
  }
  return results;
}

}  // namespace api
}  // namespace hitd
