#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "daemon/loop/handle.h"
#include "daemon/monitoring/counter_lister.h"
#include "daemon/monitoring/sample.h"
#include "daemon/monitoring/sample_desk.h"
#include "daemon/server_state.h"

namespace hitd::daemon {

// The loop's side of a scrape. It takes a sample in short steps between the clients' turns, and
// reads each total as a GET would: the current one, and only once it is acknowledged.
class Sampler {
 public:
  Sampler(uv_loop_t* loop, ServerState& server, std::shared_ptr<SampleDesk> desk);
  ~Sampler();

  // Call it after Store::EndTurn(). Returns when the next turn is due.
  Instant Poll();

 private:
  enum class Step { kIdle, kAsked, kListing, kReading, kLoading, kAwaitingLog };

  void NoteAsked();
  void BeginReading();
  void ReadSlice();
  // Leaves out the keys that are not resident, and returns them.
  LoadList ReadResident(CounterTotals& counters, size_t begin, size_t end);
  void Answer();

  ServerState& server_;
  std::shared_ptr<SampleDesk> desk_;
  Handle<uv_async_t> wake_;
  CounterLister lister_;

  Step step_ = Step::kIdle;
  Instant listing_deadline_;
  Sample sample_;
  size_t next_list_ = 0;
  uint64_t dependency_ = 0;
};

}  // namespace hitd::daemon
