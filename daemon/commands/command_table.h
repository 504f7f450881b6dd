#pragma once

#include <string_view>
#include <vector>

#include "daemon/commands/command.h"

namespace hitd::daemon {

inline constexpr size_t kWrappedCommandAt = 3;

// In the order of their names.
const std::vector<const Command*>& AllCommands();

// In any letter case. Null if there is none.
const Command* FindCommand(std::string_view name);

// Appends the request's keys. Returns false if it has the wrong number of arguments or too long a
// key, and may then have appended some.
bool CollectKeys(const Command& command, Arguments arguments, Space database,
                 std::vector<Key>& keys);

// Says what is wrong with a request that FindCommand() or CollectKeys() did not take.
void RejectRequest(Arguments arguments, Reply& reply);

}  // namespace hitd::daemon
