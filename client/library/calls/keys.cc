// Client's calls about keys, whatever they hold.

#include "client/library/calls/calls.h"

namespace hitd::inline api {
namespace {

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

absl::StatusOr<int64_t> Remove(wire::Channel& channel, std::string_view command, Keys keys) {
  const auto parts = wire::SplitIntoRequests(keys);
  if (!parts.ok()) return parts.status();
  int64_t existed = 0;
  for (const Keys part : *parts) {
    const auto count = Decode(channel.Change(wire::RequestFor(command, part)), wire::AsInteger);
    if (!count.ok()) return count.status();
    existed += *count;
  }
  return existed;
}

}  // namespace

absl::StatusOr<int64_t> Client::Delete(Keys keys) { return Remove(*channel_, "DEL", keys); }

absl::StatusOr<int64_t> Client::Forget(Keys keys) { return Remove(*channel_, "HIT.FORGET", keys); }

absl::StatusOr<std::vector<Client::Ttl>> Client::ReadTtls(Keys keys) {
  auto replies = channel_->AskOfEach("PTTL", keys);
  if (!replies.ok()) return replies.status();
  std::vector<Ttl> ttls;
  for (wire::Reply& reply : *replies) {
    const absl::StatusOr<int64_t> left_ms = Decode(std::move(reply), wire::AsInteger);
    if (!left_ms.ok()) return left_ms.status();
    ttls.push_back(*left_ms < 0 ? Ttl() : Ttl(*left_ms));
  }
  return ttls;
}

absl::StatusOr<KeyPage> Client::List(std::string_view prefix, std::string_view cursor) {
  if (absl::Status valid = wire::CheckKey(prefix); !valid.ok()) return valid;
  const Request request("SCAN", cursor, "MATCH", PatternFor(prefix), "COUNT", kKeysPerPage);
  return Decode(channel_->Ask(request), [](Field reply) {
    KeyPage page = {.keys = reply[1].Each(wire::AsText), .next_cursor = reply[0].Text()};
    if (page.next_cursor == KeyPage::kFirstCursor) page.next_cursor.reset();
    return page;
  });
}

}  // namespace hitd::inline api
