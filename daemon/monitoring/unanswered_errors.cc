#include "daemon/monitoring/unanswered_errors.h"

#include <algorithm>
#include <string>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "daemon/monitoring/escape.h"

namespace hitd::daemon {
namespace {

std::string Excerpt(std::string_view bytes) {
  constexpr size_t kMaxBytes = 256;
  return Escape(bytes.substr(0, kMaxBytes)) + (bytes.size() > kMaxBytes ? "..." : "");
}

std::string Describe(const UnansweredErrors::Request& request) {
  const std::string_view command = request.command.empty() ? "command" : request.command;
  // HIT.ONCE's writer is a key too, but not the one to look for.
  const auto key = std::ranges::find_if(
      request.keys, [](const Key& each) { return each.space < kDatabaseCount; });
  if (key == request.keys.end()) return std::string(command);
  return fmt::format("{} on \"{}\" in database {}", command, Excerpt(key->name), key->space);
}

}  // namespace

void UnansweredErrors::Note(const Request& request, std::string_view error, uint64_t errors) {
  count_ += errors;
  if (const Instant now = clock_.Now(); now >= period_end_) {
    period_end_ = now + kPeriod;
    lines_left_ = kLinesPerPeriod;
  }
  if (lines_left_ == 0) return;
  --lines_left_;
  spdlog::warn("refused a one-way {}: {} ({} so far{})", Describe(request), Excerpt(error), count_,
               lines_left_ == 0 ? "; for up to a minute, more are only counted" : "");
}

}  // namespace hitd::daemon
