#pragma once

// Commands that work, and write their reply, on the query's thread.

#include <functional>

#include "daemon/commands/command.h"
#include "storage/query/view.h"

namespace hitd::daemon {

// Each suspends the client. If `work` fails, its error takes the place of what it wrote. If the
// client has hung up by its turn, it does not run.
void AnswerOffLoop(Call& call, std::function<absl::Status(Reply&)> work);
void AnswerFromView(Call& call, KeyRange range,
                    std::function<absl::Status(const View&, Reply&)> work);

}  // namespace hitd::daemon
