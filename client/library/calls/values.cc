// Client's calls that store and read values.

#include <algorithm>
#include <iterator>

#include "client/library/calls/calls.h"

namespace hitd::inline api {
namespace {

// A limit reads as nothing here.
absl::StatusOr<std::vector<KeyContent>> ReadValues(wire::Channel& channel, Keys keys) {
  const auto parts = wire::SplitIntoRequests(keys);
  if (!parts.ok()) return parts.status();
  std::vector<KeyContent> contents;
  for (const Keys part : *parts) {
    auto some = Decode(channel.Ask(wire::RequestFor("MGET", part)), [part](Field values) {
      values.Require(values.size() == part.size());
      return values.Each(wire::AsContent);
    });
    if (!some.ok()) return some;
    std::ranges::move(*some, std::back_inserter(contents));
  }
  return contents;
}

}  // namespace

absl::StatusOr<bool> Client::Set(std::string_view key, std::string_view value,
                                 const SetOptions& options) {
  Request request("SET", Request::Key{key}, value);
  if (options.when == SetOptions::When::kAbsent) request.Add("NX");
  if (options.when == SetOptions::When::kPresent) request.Add("XX");
  if (options.when == SetOptions::When::kEqual) request.Add("IFEQ", options.expected);
  if (options.ttl) request.Add("PX", options.ttl->count());
  if (options.keep_ttl) request.Add("KEEPTTL");
  return Decode(channel_->Change(request),
                [](Field reply) { return reply.TextOrNil().has_value(); });
}

absl::StatusOr<std::vector<KeyContent>> Client::Read(Keys keys) {
  auto contents = ReadValues(*channel_, keys);
  if (!contents.ok()) return contents;
  std::vector<std::string> unclear;
  for (size_t i = 0; i < keys.size(); ++i) {
    if ((*contents)[i].type == KeyContent::Type::kNothing) unclear.push_back(keys[i]);
  }
  auto types = channel_->AskOfEach("TYPE", unclear);
  if (!types.ok()) return types.status();
  auto next_type = types->begin();
  for (KeyContent& content : *contents) {
    if (content.type != KeyContent::Type::kNothing) continue;
    const absl::StatusOr<std::string> type = Decode(std::move(*next_type++), wire::AsText);
    if (!type.ok()) return type.status();
    if (*type == "limit") content.type = KeyContent::Type::kLimit;
  }
  return contents;
}

}  // namespace hitd::inline api
