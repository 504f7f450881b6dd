#include "tests/simulation/clients.h"

#include <utility>

namespace hitd::simulation {

using std::chrono_literals::operator""h;
using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""s;

Clients::Clients(World& world, Driver& driver, uint64_t command_count)
    : world_(world),
      driver_(driver),
      commands_left_(command_count),
      max_pause_(world.random.Pick({2ms, 30ms, 500ms})) {
  world.workload.ForgetWatches();
  for (uint64_t i = world.random.Between(1, 6); i > 0; --i) {
    ++unfinished_;
    Pause([this] { Pipeline(); });
  }
  for (OnceWriter& writer : world.workload.writers()) {
    ++unfinished_;
    writer.next = writer.last_durable + 1;
    Pause([this, &writer] { WriteOnce(writer); });
  }
}

void Clients::Send(Command command) {
  ++unfinished_;
  driver_.Send(
      std::move(command), [] {}, [this] { --unfinished_; });
}

void Clients::Pipeline() {
  if (commands_left_ == 0) {
    --unfinished_;
    return;
  }
  --commands_left_;
  Random& random = world_.random;
  if (random.OneIn(100)) {
    // Within what HIT.ONCE remembers, so that no writer may be forgotten.
    Pause([this] {
      world_.timeline.SetWallError(world_.random.Pick<Duration>({-6h, -3s, 0h, 0h, 3s, 6h}));
      world_.journal.Count("jumps of the wall clock");
      --unfinished_;
    });
    ++unfinished_;
  }
  const auto next = [this] { world_.random.OneIn(2) ? Pipeline() : Pause([this] { Pipeline(); }); };
  if (random.OneIn(100)) return driver_.Compact(next);
  if (random.OneIn(40)) return driver_.Sync(next);
  if (random.OneIn(30)) return driver_.Scan(next);
  if (random.OneIn(50)) return driver_.ReadHistory(next);
  ++unfinished_;
  driver_.Send(world_.workload.Pick(), next, [this] { --unfinished_; });
}

void Clients::WriteOnce(OnceWriter& writer) {
  if (writer.next > writer.last_sent) {
    if (commands_left_ == 0) {
      --unfinished_;
      return;
    }
    --commands_left_;
  }
  const auto replied = [this, &writer] {
    if (driver_.syncs_before_replies()) writer.last_durable = writer.next;
    ++writer.next;
    Pause([this, &writer] { WriteOnce(writer); });
  };
  driver_.Send(
      world_.workload.Once(writer), [] {}, replied);
}

void Clients::Pause(Timeline::Event then) {
  world_.timeline.After(world_.random.Delay(max_pause_), std::move(then));
}

}  // namespace hitd::simulation
