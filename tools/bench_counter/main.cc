// Times BufferedCounter::Add against a running daemon, and checks every total.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include <fmt/format.h>

#include "hitd/buffered_counter.h"
#include "hitd/client.h"

namespace {

constexpr int kDatabase = 15;  // It has no history to leave behind.
constexpr int kRuns = 5;
constexpr size_t kKeys = 1000;
// Each thread draws this many keys beforehand, too many for a branch predictor to learn.
constexpr size_t kDraws = size_t{1} << 18;
constexpr size_t kPasses = 128;

constexpr std::array kPrefixes = {"hit:", "bench:realm:eu-west:item:"};

std::vector<std::string> MakeKeys(const char* prefix) {
  std::vector<std::string> keys;
  keys.reserve(kKeys);
  for (size_t i = 0; i < kKeys; ++i) keys.push_back(fmt::format("{}{}:{}", prefix, getpid(), i));
  return keys;
}

std::vector<uint16_t> Draw(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<uint16_t> draws(kDraws);
  for (uint16_t& draw : draws) draw = random() % kKeys;
  return draws;
}

// Returns adds a second, from the first add until all are on disk.
absl::StatusOr<double> Run(hitd::Client& client, const std::vector<std::string>& keys,
                           unsigned thread_count) {
  std::vector<std::vector<uint16_t>> draws(thread_count);
  std::vector<int64_t> expected(kKeys);
  for (unsigned thread = 0; thread < thread_count; ++thread) {
    draws[thread] = Draw(thread);
    for (const uint16_t key : draws[thread]) expected[key] += kPasses;
  }
  hitd::BufferedCounter counter({.client = {.socket = client.socket(), .database = kDatabase}});
  const auto add_all = [&](const std::vector<uint16_t>& own) {
    for (size_t pass = 0; pass < kPasses; ++pass) {
      for (const uint16_t key : own) counter.Add(keys[key]);
    }
  };

  const auto start = std::chrono::steady_clock::now();
  std::vector<std::thread> threads;
  threads.reserve(thread_count);
  for (const std::vector<uint16_t>& own : draws) threads.emplace_back(add_all, std::cref(own));
  for (std::thread& thread : threads) thread.join();
  if (absl::Status flushed = counter.Flush(); !flushed.ok()) return flushed;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  const absl::StatusOr<std::vector<int64_t>> totals = client.Get(keys);
  if (!totals.ok()) return totals.status();
  if (*totals != expected) return absl::DataLossError("the daemon's totals are wrong");
  if (const auto deleted = client.Delete(keys); !deleted.ok()) return deleted.status();
  return static_cast<double>(thread_count * kPasses * kDraws) / elapsed.count();
}

absl::Status RunAll(const char* socket) {
  absl::StatusOr<hitd::Client> client =
      hitd::Client::Connect({.socket = socket, .database = kDatabase});
  if (!client.ok()) return client.status();
  fmt::print("{:>9} {:>7} {:>10} {:>7} {:>7}\n", "key bytes", "threads", "M adds/s", "least",
             "most");
  for (const char* prefix : kPrefixes) {
    const std::vector<std::string> keys = MakeKeys(prefix);
    for (unsigned threads = 1; threads <= 2 * std::thread::hardware_concurrency(); threads *= 2) {
      std::array<double, kRuns> rates{};
      for (double& rate : rates) {
        const absl::StatusOr<double> measured = Run(*client, keys, threads);
        if (!measured.ok()) return measured.status();
        rate = *measured / 1e6;
      }
      std::ranges::sort(rates);
      fmt::print("{:>9} {:>7} {:>10.1f} {:>7.1f} {:>7.1f}\n", keys.back().size(), threads,
                 rates[kRuns / 2], rates.front(), rates.back());
    }
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 || argv[1][0] == '-') {
    fmt::print(
        stderr,
        "Usage: hit-bench-counter SOCKET\n\n"
        "Times the C++ library's buffered counter over {} keys in random order, against the\n"
        "hitd at SOCKET. Prints the median of {} runs. It makes and deletes keys of its own\n"
        "in database {}.\n",
        kKeys, kRuns, kDatabase);
    return 2;
  }
  const absl::Status status = RunAll(argv[1]);
  if (!status.ok()) fmt::print(stderr, "hit-bench-counter: {}\n", std::string(status.message()));
  return status.ok() ? 0 : 1;
}
