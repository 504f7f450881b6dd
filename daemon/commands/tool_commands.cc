// What tools keep in hitd, apart from the users' keys.

#include <array>
#include <memory>
#include <string>

#include <fmt/format.h>

#include "daemon/commands/arguments.h"
#include "daemon/server_state.h"

namespace hitd::daemon {
namespace {

constexpr KeyPositions kOneNote{.note = 1};

void Note(Call& call) { ReplyValue(call.reply, call.keyspace.Read(call.keys[0]).value); }

void SetNote(Call& call) {
  constexpr size_t kMaxNoteBytes = size_t{64} << 10;
  const std::string_view text = call.arguments[2];
  if (text.size() > kMaxNoteBytes) {
    return call.reply.Error(fmt::format("ERR a note is over the limit of {} bytes", kMaxNoteBytes));
  }
  call.keyspace.Write(call.keyspace.Read(call.keys[0]), text.empty() ? Value{} : ValueOfText(text));
  call.reply.Ok();
}

void HoldName(Call& call) {
  constexpr size_t kMaxHeldBytes = 1024;
  const std::string_view name = call.arguments[1];
  if (name.size() > kMaxHeldBytes) {
    return call.reply.Error(fmt::format("ERR a name is over the limit of {} bytes", kMaxHeldBytes));
  }
  if (call.client.hold.Take(call.server.holds, name)) return call.reply.Ok();
  call.reply.Error("BUSY another connection holds this name");
}

}  // namespace

std::span<const Command> ToolCommands() {
  static constexpr std::array kCommands = {
      Command{"hit.note", 2, Command::kRead, kOneNote, Note, "Returns a tool's note."},
      Command{"hit.setnote", 3, Command::kWrite, kOneNote, SetNote,
              "Stores a tool's note with the data, or deletes it."},
      Command{"hit.hold", 2, Command::kNone, kNoKeys, HoldName,
              "Holds a name until the connection ends, unless another one does."},
  };
  return kCommands;
}

}  // namespace hitd::daemon
