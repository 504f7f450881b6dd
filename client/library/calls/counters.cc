// Client's calls that count.

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>

#include "client/library/calls/calls.h"

namespace hitd {
inline namespace api {
namespace {

void AddNumber(Request& request, std::string_view word, int64_t number) {
  request.Add(word, number);
}

void AddNumber(Request& request, std::string_view word, double number) {
  request.Add(word);
  request.AddFloat(number);
}

template <typename Number>
Request BoundedRequest(std::string_view key, std::string_view by, Number delta,
                       const BoundedAddOptions<Number>& options) {
  Request request("INCREX", Request::Key{key});
  AddNumber(request, by, delta);
  if (options.min) AddNumber(request, "LBOUND", *options.min);
  if (options.max) AddNumber(request, "UBOUND", *options.max);
  if (options.saturate) request.Add("SATURATE");
  if (options.ttl) request.Add("PX", options.ttl->count());
  if (options.ttl && !options.renew_ttl) request.Add("ENX");
  return request;
}

std::string WindowWord(const ActionLimit::Window& window) {
  if (const auto* calendar_unit = std::get_if<std::string>(&window)) return *calendar_unit;
  return absl::StrCat(std::get<std::chrono::milliseconds>(window).count(), "ms");
}

absl::StatusOr<int64_t> TotalOf(std::string_view key, const KeyContent& content) {
  using Type = KeyContent::Type;
  if (content.type == Type::kCounter || content.type == Type::kNothing) return content.total;
  return absl::FailedPreconditionError(
      absl::StrCat("the value of \"", absl::Utf8SafeCHexEscape(std::string(key)), "\" is ",
                   content.type == Type::kLimit ? "a limit, " : "", "not a counter"));
}

}  // namespace

Request AddRequest(std::string_view key, int64_t delta) {
  return Request("INCRBY", Request::Key{key}, delta);
}

Request AddWithinRequest(std::string_view key, int64_t delta, const AddOptions& options) {
  return BoundedRequest(key, "BYINT", delta, options);
}

AddReply DecodeAdd(Field reply, int64_t delta) {
  const int64_t amount = reply[1].Integer();
  return {.added = amount == delta, .total = reply[0].Integer(), .amount = amount};
}

Request AttemptRequest(std::span<const ActionLimit> limits, const AttemptOptions& options) {
  Request request("HIT.LIMIT");
  for (const ActionLimit& limit : limits) {
    if (&limit != limits.data()) request.Add("AND");
    request.Add(Request::Key{limit.key}, limit.max, WindowWord(limit.window));
  }
  request.Add("COST", options.cost);
  if (options.peek) request.Add("PEEK");
  if (options.zone) request.Add("ZONE", *options.zone);
  return request;
}

AttemptReply DecodeAttempt(Field reply) {
  return {reply[0].Flag(), reply[1].Integer(), std::chrono::milliseconds(reply[2].Integer())};
}

absl::StatusOr<int64_t> Client::Add(std::string_view key, int64_t delta) {
  return Decode(channel_->Change(AddRequest(key, delta), once_.get()), wire::AsInteger);
}

absl::StatusOr<double> Client::AddFloat(std::string_view key, double delta) {
  Request request("INCRBYFLOAT", Request::Key{key});
  request.AddFloat(delta);
  return Decode(channel_->Change(request, once_.get()), wire::AsFloat);
}

absl::StatusOr<AddReply> Client::AddWithin(std::string_view key, int64_t delta,
                                           const AddOptions& options) {
  return Decode(channel_->Change(AddWithinRequest(key, delta, options), once_.get()),
                [delta](Field reply) { return DecodeAdd(reply, delta); });
}

absl::StatusOr<FloatAddReply> Client::AddFloatWithin(std::string_view key, double delta,
                                                     const FloatAddOptions& options) {
  return Decode(channel_->Change(BoundedRequest(key, "BYFLOAT", delta, options), once_.get()),
                [](Field reply) {
                  return FloatAddReply{reply[0].Float(), reply[1].Float()};
                });
}

absl::Status Client::AddMany(std::span<const Increment> increments) {
  if (increments.empty()) return absl::OkStatus();
  Request request("HIT.ADD");
  for (const auto& [key, delta] : increments) request.Add(Request::Key{key}, delta);
  return Acknowledged(channel_->Change(request, once_.get()));
}

absl::StatusOr<int64_t> Client::Get(std::string_view key) {
  const auto content = Decode(channel_->Ask(Request("GET", Request::Key{key})), wire::AsContent);
  if (content.ok()) return TotalOf(key, *content);
  if (!wire::IsRefusal(content.status(), "WRONGTYPE")) return content.status();
  return TotalOf(key, {.type = KeyContent::Type::kLimit});
}

absl::StatusOr<std::vector<int64_t>> Client::Get(std::span<const std::string> keys) {
  const auto contents = Read(keys);
  if (!contents.ok()) return contents.status();
  std::vector<int64_t> totals;
  for (size_t i = 0; i < keys.size(); ++i) {
    const absl::StatusOr<int64_t> total = TotalOf(keys[i], (*contents)[i]);
    if (!total.ok()) return total.status();
    totals.push_back(*total);
  }
  return totals;
}

absl::StatusOr<AttemptReply> Client::Attempt(const ActionLimit& limit,
                                             const AttemptOptions& options) {
  return Attempt(std::span(&limit, 1), options);
}

absl::StatusOr<AttemptReply> Client::Attempt(std::span<const ActionLimit> limits,
                                             const AttemptOptions& options) {
  const Request request = AttemptRequest(limits, options);
  return Decode(options.peek ? channel_->Ask(request) : channel_->Change(request, once_.get()),
                DecodeAttempt);
}

}  // namespace api
}  // namespace hitd
