#include "client/terminal/full_screen.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <string_view>

namespace hitd {
namespace {

// The alternate screen, with no cursor and no wrapping at the right edge.
constexpr std::string_view kEnter = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr std::string_view kLeave = "\x1b[m\x1b[?7h\x1b[?25h\x1b[?1049l";

constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGCONT, SIGWINCH};

// Signal handlers read this. It is set before they are installed.
struct {
  bool has_keyboard = false;
  termios keyboard_mode{};
  sigset_t signal_mask{};
  std::array<struct sigaction, kSignals.size()> actions{};
} before;

void Send(std::string_view codes) {
  [[maybe_unused]] const ssize_t written = write(STDOUT_FILENO, codes.data(), codes.size());
}

void Enter() {
  termios mode = before.keyboard_mode;
  mode.c_lflag &= ~(ICANON | ECHO);
  mode.c_cc[VMIN] = 1;
  if (before.has_keyboard) tcsetattr(STDIN_FILENO, TCSANOW, &mode);
  Send(kEnter);
}

void Leave() {
  Send(kLeave);
  if (before.has_keyboard) tcsetattr(STDIN_FILENO, TCSANOW, &before.keyboard_mode);
}

bool AsksForRedraw(int number) { return number == SIGWINCH || number == SIGCONT; }

// A handler, so that Ctrl-C also works while a request waits for a stuck daemon.
void OnSignal(int number) {
  if (AsksForRedraw(number)) return;  // Interrupting Wait is all that it takes.
  const int saved_errno = errno;
  Leave();
  struct sigaction by_default = {};
  struct sigaction ours = {};
  by_default.sa_handler = SIG_DFL;
  sigaction(number, &by_default, &ours);
  raise(number);
  // Only a suspended process gets here, once it is continued.
  sigaction(number, &ours, nullptr);
  Enter();
  errno = saved_errno;
}

}  // namespace

FullScreen::FullScreen() {
  // A background job that touched the keyboard would be stopped.
  before.has_keyboard =
      tcgetpgrp(STDIN_FILENO) == getpgrp() && tcgetattr(STDIN_FILENO, &before.keyboard_mode) == 0;
  struct sigaction ours = {};
  ours.sa_handler = OnSignal;
  ours.sa_flags = SA_RESTART | SA_NODEFER;
  sigset_t held;  // Outside Wait, so that none is missed.
  sigemptyset(&held);
  for (size_t i = 0; i < kSignals.size(); ++i) {
    if (AsksForRedraw(kSignals[i])) sigaddset(&held, kSignals[i]);
    sigaction(kSignals[i], nullptr, &before.actions[i]);
    if (before.actions[i].sa_handler != SIG_IGN) sigaction(kSignals[i], &ours, nullptr);
  }
  sigprocmask(SIG_BLOCK, &held, &before.signal_mask);
  Enter();
}

FullScreen::~FullScreen() {
  Leave();
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &before.actions[i], nullptr);
  sigprocmask(SIG_SETMASK, &before.signal_mask, nullptr);
}

void FullScreen::Draw(std::span<const std::string> lines) {
  // Overwriting in place, in one write, does not flicker as clearing the screen would.
  std::string frame = "\x1b[H";
  for (const std::string& line : lines) {
    frame.append(&line == lines.data() ? "" : "\r\n").append("\x1b[K").append(line);
  }
  frame += "\x1b[J";
  std::fwrite(frame.data(), 1, frame.size(), stdout);
  std::fflush(stdout);
}

FullScreen::Event FullScreen::Wait(std::chrono::steady_clock::time_point deadline) {
  using std::chrono::nanoseconds;
  const int64_t left_ns =
      std::max<nanoseconds>(deadline - std::chrono::steady_clock::now(), nanoseconds(0)).count();
  const timespec timeout = {.tv_sec = left_ns / 1'000'000'000, .tv_nsec = left_ns % 1'000'000'000};
  std::array<pollfd, 2> watched = {
      {{.fd = STDOUT_FILENO}, {.fd = before.has_keyboard ? STDIN_FILENO : -1, .events = POLLIN}}};
  const int ready = ppoll(watched.data(), watched.size(), &timeout, &before.signal_mask);
  if (ready <= 0) return ready == 0 ? Event::kDeadline : Event::kRedraw;
  char key = 0;
  const bool is_gone = watched[0].revents != 0 || read(STDIN_FILENO, &key, 1) != 1;
  return is_gone || key == 'q' || key == 'Q' ? Event::kQuit : Event::kRedraw;
}

}  // namespace hitd
