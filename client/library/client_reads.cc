// Client's calls that look at keys.

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "client/library/client.h"
#include "client/library/exchanges.h"

namespace hitd {
namespace {

using Keys = std::span<const std::string>;
using Type = KeyContent::Type;

constexpr char kKeysPerPage[] = "1000";
constexpr std::string_view kGlobCharacters = R"(\*?[])";

std::string TextOf(const redisReply& reply) {
  return reply.str == nullptr ? "" : std::string(reply.str, reply.len);
}

KeyContent ContentOf(const redisReply& value) {
  if (value.type == REDIS_REPLY_NIL) return {};
  std::string text = TextOf(value);
  // The daemon counts only on a number's one plain spelling, so "007" is bytes.
  if (int64_t total = 0; absl::SimpleAtoi(text, &total) && std::to_string(total) == text) {
    return {.type = Type::kCounter, .total = total};
  }
  return {.type = Type::kBytes, .bytes = std::move(text)};
}

// A limit reads as nothing here.
absl::StatusOr<std::vector<KeyContent>> ReadValues(Connection& connection, Keys keys,
                                                   Connection::Timeout timeout) {
  const auto parts = SplitIntoRequests(keys);
  if (!parts.ok()) return parts.status();
  std::vector<KeyContent> contents;
  for (const Keys part : *parts) {
    const auto reply = connection.Exchange(MakeRequest("MGET", part).bytes(), timeout);
    if (!reply.ok()) return reply.status();
    if ((*reply)->elements != part.size()) return UnexpectedReply(connection);
    for (const redisReply* value : std::span((*reply)->element, part.size())) {
      contents.push_back(ContentOf(*value));
    }
  }
  return contents;
}

std::string PatternFor(std::string_view prefix) {
  std::string pattern;
  for (const char byte : prefix) {
    if (kGlobCharacters.find(byte) != std::string_view::npos) pattern += '\\';
    pattern += byte;
  }
  return pattern + '*';
}

}  // namespace

absl::StatusOr<std::vector<int64_t>> Client::Get(Keys keys) {
  const auto contents = ReadValues(*connection_, keys, timeout_);
  if (!contents.ok()) return contents.status();
  std::vector<int64_t> totals;
  for (size_t i = 0; i < keys.size(); ++i) {
    if ((*contents)[i].type == Type::kBytes) {
      return absl::FailedPreconditionError(absl::StrCat(
          "the value of \"", absl::Utf8SafeCHexEscape(keys[i]), "\" is not a counter"));
    }
    totals.push_back((*contents)[i].total);
  }
  return totals;
}

absl::StatusOr<std::vector<KeyContent>> Client::Read(Keys keys) {
  auto contents = ReadValues(*connection_, keys, timeout_);
  if (!contents.ok()) return contents;
  std::vector<std::string> unclear;
  for (size_t i = 0; i < keys.size(); ++i) {
    if ((*contents)[i].type == Type::kNothing) unclear.push_back(keys[i]);
  }
  const auto types = AskOfEach(*connection_, "TYPE", unclear, timeout_);
  if (!types.ok()) return types.status();
  auto type = types->begin();
  for (KeyContent& content : *contents) {
    if (content.type != Type::kNothing) continue;
    if (TextOf(**type) == "limit") content.type = Type::kLimit;
    ++type;
  }
  return contents;
}

absl::StatusOr<std::vector<Client::Ttl>> Client::ReadTtls(Keys keys) {
  const auto replies = AskOfEach(*connection_, "PTTL", keys, timeout_);
  if (!replies.ok()) return replies.status();
  std::vector<Ttl> ttls;
  for (const Connection::Reply& reply : *replies) {
    if (reply->type != REDIS_REPLY_INTEGER) return UnexpectedReply(*connection_);
    ttls.push_back(reply->integer < 0 ? Ttl() : Ttl(reply->integer));
  }
  return ttls;
}

absl::StatusOr<KeyPage> Client::List(std::string_view prefix, std::string_view cursor) {
  if (absl::Status valid = CheckKey(prefix); !valid.ok()) return valid;
  const std::vector<std::string> words = {std::string(cursor), "MATCH", PatternFor(prefix), "COUNT",
                                          kKeysPerPage};
  const auto reply = connection_->Exchange(MakeRequest("SCAN", words).bytes(), timeout_);
  if (!reply.ok()) return reply.status();
  if ((*reply)->elements != 2) return UnexpectedReply(*connection_);
  KeyPage page = {.next_cursor = TextOf(*(*reply)->element[0])};
  if (page.next_cursor == KeyPage::kFirstCursor) page.next_cursor.reset();
  const redisReply& keys = *(*reply)->element[1];
  for (const redisReply* key : std::span(keys.element, keys.elements)) {
    page.keys.push_back(TextOf(*key));
  }
  return page;
}

}  // namespace hitd
