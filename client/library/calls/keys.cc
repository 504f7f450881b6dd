// Client's calls that list and delete keys, whatever they hold.

#include "client/library/calls/calls.h"

namespace hitd {
inline namespace api {
namespace {

using Keys = std::span<const std::string>;

constexpr int64_t kKeysPerPage = 1000;
constexpr std::string_view kGlobCharacters = R"(\*?[])";

std::string PatternFor(std::string_view prefix) {
  std::string pattern;
  for (const char byte : prefix) {
    if (kGlobCharacters.find(byte) != std::string_view::npos) pattern += '\\';
    pattern += byte;
  }
  return pattern + '*';
}

// Adds up the replies to `command` for each part of the keys.
template <typename Send>
absl::StatusOr<int64_t> CountInParts(std::string_view command, Keys keys, size_t max_parts,
                                     Send send) {
  const auto parts = wire::SplitIntoRequests(keys);
  if (!parts.ok()) return parts.status();
  if (parts->size() > max_parts) {
    return absl::InvalidArgumentError("Once takes only as many keys as fit one request");
  }
  int64_t sum = 0;
  for (const Keys part : *parts) {
    const auto count = Decode(send(wire::RequestFor(command, part)), wire::AsInteger);
    if (!count.ok()) return count.status();
    sum += *count;
  }
  return sum;
}

absl::StatusOr<int64_t> Remove(wire::Channel& channel, const wire::OnceId* id,
                               std::string_view command, Keys keys) {
  return CountInParts(command, keys, id == nullptr ? SIZE_MAX : 1,
                      [&](const Request& request) { return channel.Change(request, id); });
}

}  // namespace

absl::StatusOr<int64_t> Client::CountExisting(Keys keys) {
  return CountInParts("EXISTS", keys, SIZE_MAX,
                      [this](const Request& request) { return channel_->Ask(request); });
}

absl::StatusOr<int64_t> Client::Delete(Keys keys) {
  return Remove(*channel_, once_.get(), "DEL", keys);
}

absl::StatusOr<int64_t> Client::Forget(Keys keys) {
  return Remove(*channel_, once_.get(), "HIT.FORGET", keys);
}

absl::StatusOr<bool> Client::Delete(std::string_view key) {
  return Decode(channel_->Change(Request("DEL", Request::Key{key}), once_.get()), wire::AsFlag);
}

absl::StatusOr<bool> Client::DeleteIfEqual(std::string_view key, std::string_view value) {
  const Request request("DELEX", Request::Key{key}, "IFEQ", value);
  return Decode(channel_->Change(request, once_.get()), wire::AsFlag);
}

absl::StatusOr<bool> Client::DeleteUnlessEqual(std::string_view key, std::string_view value) {
  const Request request("DELEX", Request::Key{key}, "IFNE", value);
  return Decode(channel_->Change(request, once_.get()), wire::AsFlag);
}

absl::StatusOr<KeyPage> Client::List(std::string_view prefix, std::string_view cursor) {
  if (absl::Status valid = wire::CheckKey(prefix); !valid.ok()) return valid;
  return Match(PatternFor(prefix), cursor);
}

absl::StatusOr<KeyPage> Client::Match(std::string_view pattern, std::string_view cursor) {
  const Request request("SCAN", cursor, "MATCH", pattern, "COUNT", kKeysPerPage);
  return Decode(channel_->Ask(request), [](Field reply) {
    KeyPage page = {.keys = reply[1].Each(wire::AsText), .next_cursor = reply[0].Text()};
    if (page.next_cursor == KeyPage::kFirstCursor) page.next_cursor.reset();
    return page;
  });
}

absl::StatusOr<int64_t> Client::CountKeys() {
  return Decode(channel_->Ask(Request("DBSIZE")), wire::AsInteger);
}

absl::Status Client::EraseDatabase() {
  return Acknowledged(channel_->Change(Request("FLUSHDB"), once_.get()));
}

absl::Status Client::EraseAllDatabases() {
  return Acknowledged(channel_->Change(Request("FLUSHALL"), once_.get()));
}

}  // namespace api
}  // namespace hitd
