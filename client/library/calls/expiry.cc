// Client's calls about when keys expire.

#include "client/library/calls/calls.h"

namespace hitd {
inline namespace api {

Request ExpireRequest(std::string_view key, const Expiry& expiry, ExpireIf condition) {
  const auto* time = std::get_if<UnixTime>(&expiry);
  const std::chrono::milliseconds when =
      time != nullptr ? time->time_since_epoch() : std::get<std::chrono::milliseconds>(expiry);
  Request request(time != nullptr ? "PEXPIREAT" : "PEXPIRE", Request::Key{key}, when.count());
  if (condition == ExpireIf::kHasNone) request.Add("NX");
  if (condition == ExpireIf::kHasOne) request.Add("XX");
  if (condition == ExpireIf::kLater) request.Add("GT");
  if (condition == ExpireIf::kSooner) request.Add("LT");
  return request;
}

absl::StatusOr<bool> Client::Expire(std::string_view key, const Expiry& expiry,
                                    ExpireIf condition) {
  return Decode(channel_->Change(ExpireRequest(key, expiry, condition), once_.get()), wire::AsFlag);
}

absl::StatusOr<bool> Client::Persist(std::string_view key) {
  return Decode(channel_->Change(Request("PERSIST", Request::Key{key}), once_.get()), wire::AsFlag);
}

absl::StatusOr<std::vector<Client::Ttl>> Client::ReadTtls(std::span<const std::string> keys) {
  return AskOfEach(*channel_, "PTTL", keys, [](Field left_ms) {
    return left_ms.Integer() < 0 ? Ttl() : Ttl(left_ms.Integer());
  });
}

absl::StatusOr<std::optional<UnixTime>> Client::ExpiryTime(std::string_view key) {
  return Decode(channel_->Ask(Request("PEXPIRETIME", Request::Key{key})),
                [](Field time_ms) -> std::optional<UnixTime> {
                  if (time_ms.Integer() < 0) return std::nullopt;
                  return UnixTime(std::chrono::milliseconds(time_ms.Integer()));
                });
}

}  // namespace api
}  // namespace hitd
