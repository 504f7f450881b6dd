#include "daemon/memcached/memcached_session.h"

#include <algorithm>
#include <bit>
#include <string>

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "daemon/memcached/memcached_commands.h"

namespace hitd::daemon {
namespace {

using Rest = MemcachedBatch::Rest;

constexpr char kBinaryMagic = '\x80';

bool IsError(std::string_view reply) {
  return reply.starts_with("ERROR") || reply.starts_with("CLIENT_ERROR") ||
         reply.starts_with("SERVER_ERROR");
}

}  // namespace

size_t MemcachedSession::RunBatch(std::string_view input) {
  if (input.empty()) return 0;
  if (!std::exchange(has_spoken_, true) && input[0] == kBinaryMagic) return TurnAwayBinaryClient();
  if (bytes_to_skip_ > 0) {
    const size_t skipped = std::min(bytes_to_skip_, input.size());
    bytes_to_skip_ -= skipped;
    return skipped;
  }
  if (IsUnfinished(input)) return 0;

  const Rest rest = batch_.Fill(input);
  keyspace_.Prefetch(batch_.keys());
  for (const MemcachedRequest& request : batch_.requests()) {
    const size_t begin = request.begin;
    const size_t end = std::min(request.end, input.size());
    if (!Execute(request, input.substr(end))) return begin;
    bytes_to_skip_ = request.end - end;
    if (state_ != State::kReading || bytes_to_skip_ > 0) return end;
  }
  needed_bytes_ = rest.needed_bytes;
  if (rest.is == Rest::Is::kUnfinishedLine) line_bytes_seen_ = input.size() - batch_.end();
  if (rest.is == Rest::Is::kOverlongLine) {
    Reject(fmt::format("a line is over the limit of {} bytes", batch_.max_line_bytes()));
    state_ = State::kEnded;
  }
  return batch_.end();
}

bool MemcachedSession::IsUnfinished(std::string_view input) {
  if (input.size() < needed_bytes_) return true;
  const bool line_goes_on = line_bytes_seen_ > 0 && input.size() < batch_.max_line_bytes() &&
                            input.find('\n', line_bytes_seen_) == std::string_view::npos;
  line_bytes_seen_ = line_goes_on ? input.size() : 0;
  needed_bytes_ = 0;
  return line_goes_on;
}

std::span<const Key> MemcachedSession::KeysAhead(std::string_view& input) {
  const bool goes_on = batch_.Fill(input).is == Rest::Is::kUnseen && batch_.end() < input.size();
  input = goes_on ? input.substr(batch_.end()) : "";
  return batch_.keys();
}

bool MemcachedSession::Execute(const MemcachedRequest& request, std::string_view later_input) {
  ByteBuffer& out = outbox_.bytes();
  const size_t offset = out.size();
  const MemcachedCall call{request, batch_.KeysOf(request), keyspace_, server_,
                           out,     max_reply_bytes()};
  Access access = Fetch(call.keys, later_input);
  const bool has_keys = access == Access::kGranted;
  if (has_keys) access = Admit(MaxRecordBytes(call));
  if (access == Access::kLater) return false;
  if (access == Access::kGranted) [[likely]] {
    RunMemcached(call);
  } else if (!has_keys || !RunMemcachedWithoutWriting(call)) {
    Reject(std::string(failure().message()));
  }
  if (request.noreply || gone_) {
    if (const std::string_view reply = out.view().substr(offset); IsError(reply)) {
      server_.unanswered_errors.Note({"memcached command", call.keys},
                                     reply.substr(0, reply.find('\r')));
    }
    out.Truncate(offset);
  }
  EndRequest(request.end - request.begin, out.size() - offset);
  if (request.verb == Verb::kQuit) state_ = State::kEnded;
  return true;
}

size_t MemcachedSession::TurnAwayBinaryClient() {
  if (std::has_single_bit(++server_.binary_client_count)) {
    spdlog::warn(
        "turned away a memcached client, {} so far: it speaks the binary protocol, and hitd only "
        "the text "
        "one. In PHP, leave Memcached::OPT_BINARY_PROTOCOL and memcached.sess_binary_protocol off",
        server_.binary_client_count);
  }
  state_ = State::kEnded;
  return 0;
}

void MemcachedSession::Reject(std::string_view reason) {
  std::string line = "SERVER_ERROR " + std::string(reason);
  std::ranges::replace_if(
      line, [](char c) { return absl::ascii_iscntrl(c); }, ' ');
  outbox_.bytes().Append(line + "\r\n");
}

}  // namespace hitd::daemon
