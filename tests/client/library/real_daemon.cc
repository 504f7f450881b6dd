#include "tests/client/library/real_daemon.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <thread>
#include <utility>

namespace hitd {

using namespace std::chrono_literals;

RealDaemon::RealDaemon(std::vector<std::string> flags) : flags_(std::move(flags)) {
  std::string folder = ::testing::TempDir() + "hitd-XXXXXX";
  EXPECT_NE(mkdtemp(folder.data()), nullptr);
  folder_ = folder;
  Start();
}

RealDaemon::~RealDaemon() {
  Kill();
  std::filesystem::remove_all(folder_);
}

void RealDaemon::Start() {
  std::vector<std::string> words = {HITD_PROGRAM, "--data-dir", folder_ / "data", "--socket",
                                    socket()};
  words.insert(words.end(), flags_.begin(), flags_.end());
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  std::array<char*, 1> environment = {nullptr};
  const std::string log = folder_ / "stderr";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  const int error =
      posix_spawn(&pid_, HITD_PROGRAM, &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  ASSERT_EQ(error, 0) << "build " << HITD_PROGRAM << " first";
  ASSERT_TRUE(Client::Connect({.socket = socket(), .retry_for = 60s}).value().Ping().ok());
}

void RealDaemon::Kill() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  EXPECT_EQ(WTERMSIG(status), SIGKILL) << "hitd had already ended";
}

void RealDaemon::Freeze() const {
  kill(pid_, SIGSTOP);
  waitpid(pid_, nullptr, WUNTRACED);
}

void RealDaemon::Thaw() const { kill(pid_, SIGCONT); }

Client RealDaemon::Connect(int database) const {
  return Client::Connect({.socket = socket(), .database = database}).value();
}

void WaitUntil(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 60s;
  while (!condition()) {
    ASSERT_LT(std::chrono::steady_clock::now(), deadline) << "the condition never came true";
    std::this_thread::sleep_for(1ms);
  }
}

}  // namespace hitd
