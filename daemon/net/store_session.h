#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

#include "daemon/net/outbox.h"
#include "daemon/net/session.h"
#include "daemon/server_state.h"

namespace hitd::daemon {

// What every protocol does around a command, as Store prescribes: it brings the keys into memory,
// asks to write, and holds the reply for its frame.
class StoreSession : public Session {
 public:
  Progress Run(std::string_view input) final;
  bool MayWrite() final;
  void NoteClientGone() final {
    gone_ = true;
    if (departure_ != nullptr) *departure_ = true;
  }

 protected:
  // After kLater, stop before this request: it comes again. After kFailed, failure() says why.
  enum class Access { kGranted, kLater, kFailed };

  StoreSession(ServerState& server, Outbox& outbox, std::function<void()> resume)
      : server_(server),
        keyspace_(server.store.keyspace()),
        outbox_(outbox),
        resume_(std::move(resume)) {}

  // Runs some requests, and returns how much of `input` it consumed.
  virtual size_t RunBatch(std::string_view input) = 0;
  // Parses some requests without running them, and returns their keys. It moves `input` past them,
  // or empties it. The batch that was running is lost.
  virtual std::span<const Key> KeysAhead(std::string_view& input) = 0;

  // `later_input` is what follows the request; its misses are loaded too.
  Access Fetch(std::span<const Key> keys, std::string_view later_input) {
    if (keyspace_.HoldsEveryKey() && load_status_.ok()) [[likely]] {
      return Access::kGranted;
    }
    return FetchCold(keys, later_input);
  }

  Access Admit(size_t record_bytes) {
    if (record_bytes == 0) return Access::kGranted;
    const Store::Admission admission = server_.store.AdmitWrite(record_bytes);
    return admission == Store::Admission::kAdmitted ? Access::kGranted
                                                    : NotAdmitted(admission, record_bytes);
  }

  const absl::Status& failure() const { return failure_; }

  // A pipeline of small requests for large values waits for the client to take its replies.
  void EndRequest(size_t request_bytes, size_t reply_bytes) {
    ++server_.command_count;
    loaded_ = false;
    if (reply_bytes > request_bytes + kSmallReplyBytes && state_ == State::kReading &&
        outbox_.unsent_bytes() >= Outbox::kFullBytes) [[unlikely]] {
      state_ = State::kWaitingToSend;
    }
  }

  // The most that one reply may bring the outbox to. It leaves room for the buffer's growth.
  size_t max_reply_bytes() const { return server_.limits.buffer_bytes / 4 * 3; }

  ServerState& server_;
  Keyspace& keyspace_;
  Outbox& outbox_;
  std::function<void()> resume_;
  State state_ = State::kReading;
  bool gone_ = false;
  std::shared_ptr<std::atomic<bool>> departure_;  // The same for other threads, once one needs it.

 private:
  static constexpr size_t kSmallReplyBytes = 64;

  Access FetchCold(std::span<const Key> keys, std::string_view later_input);
  Access NotAdmitted(Store::Admission admission, size_t record_bytes);

  size_t waiting_record_bytes_ = 0;
  bool loaded_ = false;  // For the request that comes next.
  absl::Status load_status_;
  absl::Status failure_;
};

}  // namespace hitd::daemon
