#pragma once

#include <chrono>
#include <span>
#include <string>

namespace hitd {

// Takes over the terminal on stdout, and gives it back as it was: when destroyed, when a signal
// ends the process, and for as long as Ctrl-Z suspends it. One at a time, in a program with one
// thread.
class FullScreen {
 public:
  enum class Event { kDeadline, kRedraw, kQuit };

  FullScreen();
  FullScreen(const FullScreen&) = delete;
  FullScreen& operator=(const FullScreen&) = delete;
  ~FullScreen();

  // Replaces what is shown. The lines must be printable, and no more than the screen has.
  void Draw(std::span<const std::string> lines);

  // Returns early if the user resizes the window or presses q, or the terminal goes away.
  Event Wait(std::chrono::steady_clock::time_point deadline);
};

}  // namespace hitd
