#include "daemon/commands/command_table.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include <fmt/format.h>

#include "daemon/commands/arguments.h"

namespace hitd::daemon {
namespace {

using Slots = std::array<const Command*, 512>;

size_t SlotOf(std::string_view name) {
  const auto letter = [&](size_t i) { return static_cast<size_t>(name[i] | 0x20); };
  return letter(0) * 131 + letter(name.size() / 2) * 31 + letter(name.size() - 1) * 7 + name.size();
}

const Slots kSlots = []() noexcept {
  Slots slots{};
  for (const Command* command : AllCommands()) {
    size_t slot = SlotOf(command->name);
    while (slots[slot % slots.size()] != nullptr) ++slot;
    slots[slot % slots.size()] = command;
  }
  return slots;
}();

bool HasRightArity(const Command& command, Arguments arguments) {
  const auto count = static_cast<int>(arguments.size());
  if (command.arity >= 0) return count == command.arity;
  return count >= -command.arity && (command.keys.step < 2 || !command.keys.joining_word.empty() ||
                                     (count - command.keys.first) % command.keys.step == 0);
}

bool CanBeWrapped(const Command& command) {
  return command.Has(Command::kWrite) && !command.Has(Command::kWrapsCommand);
}

bool CollectOwnKeys(const Command& command, Arguments arguments, Space space,
                    std::vector<Key>& keys) {
  if (!HasRightArity(command, arguments)) return false;
  const KeyPositions& at = command.keys;
  const size_t last = at.last < 0 ? arguments.size() + at.last : at.last;
  for (size_t i = at.first; at.step != 0 && i <= last; i += at.step) {
    if (!at.joining_word.empty() && i > 1 && !IsWord(arguments[i - 1], at.joining_word)) break;
    if (arguments[i].size() > kMaxNameBytes) return false;
    keys.emplace_back(space, arguments[i]);
  }
  if (at.note == 0) [[likely]] {
    return true;
  }
  keys.emplace_back(kNoteSpace, arguments[at.note]);
  return arguments[at.note].size() <= kMaxNameBytes;
}

std::string UnknownCommand(Arguments arguments) {
  constexpr size_t kShownBytes = 128;
  std::string shown;
  for (size_t i = 1; i < arguments.size() && shown.size() < kShownBytes; ++i) {
    shown += fmt::format("'{}' ", arguments[i].substr(0, kShownBytes - shown.size()));
  }
  return fmt::format("ERR unknown command '{}'{}{}", arguments[0].substr(0, kShownBytes),
                     shown.empty() ? "" : ", with args beginning with: ", shown);
}

}  // namespace

const std::vector<const Command*>& AllCommands() {
  static const std::vector<const Command*> kAll = [] {
    std::vector<const Command*> all;
    for (const auto table :
         {BoundedCommands(), ConnectionCommands(), CounterCommands(), DatabaseCommands(),
          DiscoveryCommands(), ExpiryCommands(), ExportCommands(), HistoryCommands(),
          ImportCommands(), InfoCommands(), KeyCommands(), LimitCommands(), OnceCommands(),
          StorageCommands(), ToolCommands(), TransactionCommands(), ValueCommands()}) {
      for (const Command& command : table) all.push_back(&command);
    }
    std::ranges::sort(all, {}, &Command::name);
    return all;
  }();
  return kAll;
}

const Command* FindCommand(std::string_view name) {
  if (name.empty()) return nullptr;
  for (size_t slot = SlotOf(name);; ++slot) {
    const Command* command = kSlots[slot % kSlots.size()];
    if (command == nullptr || IsWord(name, command->name)) return command;
  }
}

bool CollectKeys(const Command& command, Arguments arguments, Space database,
                 std::vector<Key>& keys) {
  if (!command.Has(Command::kWrapsCommand)) [[likely]] {
    return CollectOwnKeys(command, arguments, database, keys);
  }
  if (!CollectOwnKeys(command, arguments, kWriterSpace, keys)) return false;
  const Arguments inner = arguments.subspan(kWrappedCommandAt);
  const Command* wrapped = FindCommand(inner[0]);
  return wrapped != nullptr && CanBeWrapped(*wrapped) &&
         CollectOwnKeys(*wrapped, inner, database, keys);
}

void RejectRequest(Arguments arguments, Reply& reply) {
  const Command* command = FindCommand(arguments[0]);
  if (command != nullptr && command->Has(Command::kWrapsCommand) &&
      HasRightArity(*command, arguments)) {
    arguments = arguments.subspan(kWrappedCommandAt);
    command = FindCommand(arguments[0]);
    if (command != nullptr && !CanBeWrapped(*command)) {
      return reply.Error(
          fmt::format("ERR HIT.ONCE runs one write command, and '{}' is not one", command->name));
    }
  }
  if (command == nullptr) return reply.Error(UnknownCommand(arguments));
  if (command->Has(Command::kRunsQueue)) {
    return reply.Error(
        "EXECABORT Transaction discarded because of: wrong number of arguments for 'exec' command");
  }
  if (!HasRightArity(*command, arguments)) return ReplyWrongArity(reply, command->name);
  reply.Error(fmt::format("ERR a key is over the limit of {} bytes", kMaxNameBytes));
}

}  // namespace hitd::daemon
