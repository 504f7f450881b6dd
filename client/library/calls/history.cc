// Client's calls about what happened when.

#include "client/library/calls/calls.h"

namespace hitd {
inline namespace api {
namespace {

RankedKey DecodeRankedKey(Field pair) { return {pair[0].Text(), pair[1].Count()}; }

void AddSpan(Request& request, const std::optional<TimeSpan>& span) {
  if (span) request.Add(span->from, span->to, "WITHRANGE");
}

// Over a period, the result comes behind the range that was used.
template <typename Result>
Result DecodeWithRange(Field reply, bool has_range, Result (*decode)(Field)) {
  if (!has_range) return decode(reply);
  if (reply[2].is_nil()) return {.known = false};
  Result result = decode(reply[2]);
  result.used = {reply[0].Integer(), reply[1].Integer()};
  return result;
}

SumReply DecodeSum(Field sum) { return {.sum = sum.Count()}; }

TopReply DecodeTop(Field top) {
  return {
      .sum = top[0].Count(), .key_count = top[1].Integer(), .keys = top[2].Each(DecodeRankedKey)};
}

RecordingState DecodeRecording(Field reply) {
  const std::string_view word = reply.View();
  if (word == "expiry") return RecordingState::kHasExpiry;
  if (word == "excluded") return RecordingState::kExcluded;
  if (word == "database") return RecordingState::kOtherDatabase;
  reply.Require(word == "yes");
  return RecordingState::kYes;
}

}  // namespace

absl::StatusOr<std::vector<HistoryPoint>> Client::History(std::string_view key,
                                                          Resolution resolution, TimeSpan span) {
  const Request request("HIT.HISTORY", Request::Key{key}, ResolutionName(resolution), span.from,
                        span.to);
  return Decode(channel_->Ask(request), [](Field points) {
    return points.Each([](Field pair) {
      HistoryPoint point = {.start = pair[0].Integer()};
      if (!pair[1].is_nil()) point.count = pair[1].Count();
      return point;
    });
  });
}

absl::StatusOr<SumReply> Client::Sum(std::string_view prefix, std::optional<TimeSpan> span) {
  Request request("HIT.SUM", Request::Key{prefix});
  AddSpan(request, span);
  return Decode(channel_->Ask(request),
                [&](Field reply) { return DecodeWithRange(reply, span.has_value(), DecodeSum); });
}

absl::StatusOr<TopReply> Client::Top(std::string_view prefix, int64_t n,
                                     std::optional<TimeSpan> span) {
  Request request("HIT.TOP", Request::Key{prefix}, n);
  AddSpan(request, span);
  request.Add("WITHSUM");
  return Decode(channel_->Ask(request),
                [&](Field reply) { return DecodeWithRange(reply, span.has_value(), DecodeTop); });
}

absl::StatusOr<ActiveReply> Client::Active(std::string_view prefix, int64_t n,
                                           std::chrono::milliseconds window) {
  const Request request("HIT.ACTIVE", Request::Key{prefix}, n, window.count());
  return Decode(channel_->Ask(request), [](Field reply) {
    return ActiveReply{reply[0].Integer(), reply[1].Integer(), reply[2].Each(DecodeRankedKey)};
  });
}

absl::StatusOr<RecordingState> Client::Recording(std::string_view key) {
  return Decode(channel_->Ask(Request("HIT.RECORDING", Request::Key{key})), DecodeRecording);
}

absl::StatusOr<std::string> Client::Zone() {
  return Decode(channel_->Ask(Request("HIT.ZONE")), wire::AsText);
}

}  // namespace api
}  // namespace hitd
