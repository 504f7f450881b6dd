#include "tools/bench/load.h"

#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <ctime>
#include <optional>

#include "storage/files/descriptor.h"
#include "storage/status_macros.h"
#include "tools/bench/dialogue.h"
#include "tools/bench/key_picker.h"
#include "tools/bench/reply_counter.h"
#include "tools/bench/requests.h"
#include "tools/bench/stopwatch.h"

namespace hitd::bench {
namespace {

constexpr size_t kReadBytes = size_t{64} << 10;
constexpr int kEventsPerWait = 256;
constexpr int kSilenceLimitMs = 60'000;

double ThreadCpuSeconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

// It shares the CPU with the server that it measures, so a round costs one send and, where the
// server replies in one piece, one receive, and nothing is allocated along the way.
class Generator {
 public:
  Generator(const std::string& socket_path, const Workload& workload)
      : socket_path_(socket_path),
        workload_(workload),
        picker_(workload),
        requests_(workload),
        round_keys_(workload.pipeline),
        lanes_(workload.connections) {
    socket_path.copy(address_.sun_path, sizeof address_.sun_path - 1);
    const std::string pattern = DialogueOf(workload).reply;
    for (uint32_t number = 0; number < lanes_.size(); ++number) {
      lanes_[number].number = number;
      if (!pattern.empty()) lanes_[number].matcher.emplace(pattern);
    }
  }

  absl::StatusOr<LoadResult> Run() && {
    if (!workload_.reconnect) {
      for (Lane& lane : lanes_) HITD_RETURN_IF_ERROR(Connect(lane));
    }
    const double cpu_before = ThreadCpuSeconds();
    start_ = Clock::now();
    for (Lane& lane : lanes_) HITD_RETURN_IF_ERROR(StartRound(lane));
    while (rounds_in_flight_ > 0) HITD_RETURN_IF_ERROR(ServeEvents());
    result_.seconds = SecondsSince(start_);
    result_.cpu_seconds = ThreadCpuSeconds() - cpu_before;
    for (const Lane& lane : lanes_) result_.replies_by_connection.push_back(lane.replies);
    return std::move(result_);
  }

 private:
  // One connection, or with `reconnect` one after another.
  struct Lane {
    uint32_t number = 0;
    Descriptor socket;
    ReplyCounter counter;
    std::optional<ReplyMatcher> matcher;  // Takes the counter's place.
    std::string unsent;                   // What a full socket did not take.
    Clock::time_point round_start;
    uint32_t awaited = 0;
    uint64_t replies = 0;
  };

  absl::Status ServeEvents() {
    std::array<epoll_event, kEventsPerWait> events;
    const int ready = epoll_wait(epoll_.get(), events.data(), kEventsPerWait, kSilenceLimitMs);
    if (ready < 0) return errno == EINTR ? absl::OkStatus() : PathError("wait for", socket_path_);
    if (ready == 0) return PathError("get a reply from", socket_path_, ETIMEDOUT);
    for (const epoll_event& event : std::span(events).first(ready)) {
      Lane& lane = lanes_[event.data.u32];
      if (event.events & EPOLLOUT) HITD_RETURN_IF_ERROR(SendRest(lane));
      if (event.events & ~EPOLLOUT) HITD_RETURN_IF_ERROR(Receive(lane));
    }
    return absl::OkStatus();
  }

  // The socket blocks, so that connecting waits for room in the backlog. Nothing else waits.
  absl::Status Connect(Lane& lane) {
    lane.socket = Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const auto* address = reinterpret_cast<const sockaddr*>(&address_);
    if (!lane.socket.valid() || connect(lane.socket.get(), address, sizeof address_) != 0) {
      return PathError("connect to", socket_path_);
    }
    return Watch(lane, EPOLL_CTL_ADD, EPOLLIN);
  }

  absl::Status Watch(const Lane& lane, int operation, uint32_t events) {
    epoll_event event{.events = events, .data = {.u32 = lane.number}};
    if (epoll_ctl(epoll_.get(), operation, lane.socket.get(), &event) == 0) return absl::OkStatus();
    return PathError("watch", socket_path_);
  }

  absl::Status StartRound(Lane& lane) {
    const std::span<const uint32_t> keys = picker_.Pick(lane.number, round_keys_);
    if (keys.empty()) return absl::OkStatus();
    const std::string_view bytes = requests_.Fill(keys);
    lane.awaited = keys.size();
    ++rounds_in_flight_;

    lane.round_start = Clock::now();
    if (workload_.reconnect) HITD_RETURN_IF_ERROR(Connect(lane));
    HITD_ASSIGN_OR_RETURN(const size_t sent, Send(lane, bytes));
    if (sent == bytes.size()) return absl::OkStatus();
    lane.unsent = bytes.substr(sent);
    return Watch(lane, EPOLL_CTL_MOD, EPOLLIN | EPOLLOUT);
  }

  absl::Status SendRest(Lane& lane) {
    HITD_ASSIGN_OR_RETURN(const size_t sent, Send(lane, lane.unsent));
    lane.unsent.erase(0, sent);
    return lane.unsent.empty() ? Watch(lane, EPOLL_CTL_MOD, EPOLLIN) : absl::OkStatus();
  }

  absl::StatusOr<size_t> Send(const Lane& lane, std::string_view bytes) {
    const ssize_t sent =
        send(lane.socket.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent >= 0) return sent;
    if (errno == EAGAIN) return 0;
    return PathError("send to", socket_path_);
  }

  absl::Status Receive(Lane& lane) {
    const ssize_t size = recv(lane.socket.get(), input_.data(), input_.size(), MSG_DONTWAIT);
    if (size <= 0) return PathError("read from", socket_path_, size == 0 ? ECONNRESET : errno);
    const Clock::time_point now = Clock::now();
    const std::string_view bytes(input_.data(), size);
    const absl::StatusOr<uint32_t> counted =
        lane.matcher ? lane.matcher->Feed(bytes, result_.sums) : lane.counter.Feed(bytes);
    if (!counted.ok()) return counted.status();
    const uint32_t replies = *counted;
    if (replies > lane.awaited) {
      return absl::UnknownError("the server sent more replies than there were requests");
    }
    result_.latency.Record(now - lane.round_start, replies);
    lane.replies += replies;
    lane.awaited -= replies;
    return replies > 0 && lane.awaited == 0 ? FinishRound(lane, now) : absl::OkStatus();
  }

  absl::Status FinishRound(Lane& lane, Clock::time_point now) {
    --rounds_in_flight_;
    if (workload_.reconnect) lane.socket = Descriptor();
    const bool timed = workload_.distribution != Distribution::kEachOnce;
    if (timed && SecondsSince(start_, now) >= workload_.seconds) return absl::OkStatus();
    return StartRound(lane);
  }

  const std::string& socket_path_;
  const Workload& workload_;
  sockaddr_un address_{.sun_family = AF_UNIX};
  Descriptor epoll_{epoll_create1(EPOLL_CLOEXEC)};
  KeyPicker picker_;
  // All lanes share these three, which keeps them in the CPU's cache.
  RequestBuffer requests_;
  std::vector<uint32_t> round_keys_;
  std::vector<char> input_ = std::vector<char>(kReadBytes);

  std::vector<Lane> lanes_;
  uint32_t rounds_in_flight_ = 0;
  Clock::time_point start_;
  LoadResult result_;
};

}  // namespace

absl::StatusOr<LoadResult> RunLoad(const std::string& socket_path, const Workload& workload) {
  HITD_RETURN_IF_ERROR(CheckKeysFit(workload.keys));
  if (socket_path.size() >= sizeof sockaddr_un::sun_path) {
    return PathError("connect to", socket_path, ENAMETOOLONG);
  }
  return Generator(socket_path, workload).Run();
}

}  // namespace hitd::bench
