#pragma once

#include <cstdint>

#include "tests/simulation/driver.h"
#include "tests/simulation/world.h"

namespace hitd::simulation {

// The connections to one process. Most pipeline whatever the workload picks; a writer of HIT.ONCE
// waits for each reply, and begins with what the last crash left in doubt.
class Clients {
 public:
  // They start at once, and between them send about `command_count` new commands.
  Clients(World& world, Driver& driver, uint64_t command_count);

  // All have finished, and have every reply.
  bool done() const { return unfinished_ == 0; }

  void Send(Command command);

 private:
  void Pipeline();
  void WriteOnce(OnceWriter& writer);
  void Pause(Timeline::Event then);

  World& world_;
  Driver& driver_;
  uint64_t commands_left_;
  Duration max_pause_;
  uint64_t unfinished_ = 0;  // Clients and replies.
};

}  // namespace hitd::simulation
