// Client's calls that store and read values.

#include <algorithm>
#include <iterator>

#include "client/library/calls/calls.h"

namespace hitd {
inline namespace api {
namespace {

using Keys = std::span<const std::string>;
using Value = absl::StatusOr<std::optional<std::string>>;

void AddExpiry(Request& request, const Expiry& expiry) {
  if (const auto* time = std::get_if<UnixTime>(&expiry)) {
    request.Add("PXAT", time->time_since_epoch().count());
  } else {
    request.Add("PX", std::get<std::chrono::milliseconds>(expiry).count());
  }
}

Request RequestForPairs(std::string_view command, std::span<const Client::KeyValue> values) {
  Request request(command);
  for (const auto& [key, value] : values) request.Add(Request::Key{key}, value);
  return request;
}

// A limit reads as nothing here.
absl::StatusOr<std::vector<KeyContent>> ReadValues(wire::Channel& channel, Keys keys) {
  const auto parts = wire::SplitIntoRequests(keys);
  if (!parts.ok()) return parts.status();
  std::vector<KeyContent> contents;
  contents.reserve(keys.size());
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

Request SetRequest(std::string_view key, std::string_view value, const SetOptions& options) {
  Request request("SET", Request::Key{key}, value);
  if (options.when == SetOptions::When::kAbsent) request.Add("NX");
  if (options.when == SetOptions::When::kPresent) request.Add("XX");
  if (options.when == SetOptions::When::kEqual) request.Add("IFEQ", options.expected);
  if (options.when == SetOptions::When::kNotEqual) request.Add("IFNE", options.expected);
  if (options.ttl) AddExpiry(request, *options.ttl);
  if (options.expires_at) AddExpiry(request, *options.expires_at);
  if (options.keep_ttl) request.Add("KEEPTTL");
  return request;
}

absl::StatusOr<bool> Client::Set(std::string_view key, std::string_view value,
                                 const SetOptions& options) {
  return Decode(channel_->Change(SetRequest(key, value, options), once_.get()), wire::IsNotNil);
}

Value Client::Swap(std::string_view key, std::string_view value, const SetOptions& options) {
  Request request = SetRequest(key, value, options);
  request.Add("GET");
  return Decode(channel_->Change(request, once_.get()), wire::AsTextOrNil);
}

absl::Status Client::SetMany(std::span<const KeyValue> values) {
  if (values.empty()) return absl::OkStatus();
  return Acknowledged(channel_->Change(RequestForPairs("MSET", values), once_.get()));
}

absl::StatusOr<bool> Client::SetManyIfAbsent(std::span<const KeyValue> values) {
  if (values.empty()) return true;
  return Decode(channel_->Change(RequestForPairs("MSETNX", values), once_.get()), wire::AsFlag);
}

Value Client::GetValue(std::string_view key) {
  return Decode(channel_->Ask(Request("GET", Request::Key{key})), wire::AsTextOrNil);
}

Value Client::GetAndDelete(std::string_view key) {
  return Decode(channel_->Change(Request("GETDEL", Request::Key{key}), once_.get()),
                wire::AsTextOrNil);
}

Value Client::GetAndExpire(std::string_view key, const std::optional<Expiry>& expiry) {
  Request request("GETEX", Request::Key{key});
  if (expiry) {
    AddExpiry(request, *expiry);
  } else {
    request.Add("PERSIST");
  }
  return Decode(channel_->Change(request, once_.get()), wire::AsTextOrNil);
}

absl::StatusOr<std::vector<KeyContent>> Client::Read(Keys keys) {
  auto contents = ReadValues(*channel_, keys);
  if (!contents.ok()) return contents;
  std::vector<std::string> unclear;
  for (size_t i = 0; i < keys.size(); ++i) {
    if ((*contents)[i].type == KeyContent::Type::kNothing) unclear.push_back(keys[i]);
  }
  // Most often none is a limit, which one request can tell.
  const absl::StatusOr<int64_t> existing = CountExisting(unclear);
  if (!existing.ok()) return existing.status();
  if (*existing == 0) return contents;
  const auto types = AskOfEach(*channel_, "TYPE", unclear, wire::AsText);
  if (!types.ok()) return types.status();
  auto type = types->begin();
  for (KeyContent& content : *contents) {
    if (content.type != KeyContent::Type::kNothing) continue;
    if (*type == "limit") content.type = KeyContent::Type::kLimit;
    ++type;
  }
  return contents;
}

absl::StatusOr<int64_t> Client::Append(std::string_view key, std::string_view bytes) {
  return Decode(channel_->Change(Request("APPEND", Request::Key{key}, bytes), once_.get()),
                wire::AsInteger);
}

absl::StatusOr<int64_t> Client::Length(std::string_view key) {
  return Decode(channel_->Ask(Request("STRLEN", Request::Key{key})), wire::AsInteger);
}

}  // namespace api
}  // namespace hitd
