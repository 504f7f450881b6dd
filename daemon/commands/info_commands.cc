#include <algorithm>
#include <array>
#include <string>
#include <variant>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "daemon/commands/arguments.h"
#include "daemon/commands/command.h"
#include "daemon/monitoring/figures.h"

namespace hitd::daemon {
namespace {

std::string Line(const Figure& figure) {
  std::string line = std::visit(
      [&](const auto& value) { return fmt::format("{}:{}", figure.name, value); }, figure.value);
  std::ranges::replace_if(
      line, [](char c) { return absl::ascii_iscntrl(c); }, ' ');
  return line + "\r\n";
}

bool IsWanted(const FigureSection& section, Arguments names) {
  const std::string own_name = absl::AsciiStrToLower(std::string(section.title));
  return names.empty() || std::ranges::any_of(names, [&](std::string_view name) {
           return IsWord(name, own_name) || IsWord(name, "all") || IsWord(name, "default") ||
                  IsWord(name, "everything");
         });
}

void Info(Call& call) {
  std::string text;
  for (const FigureSection& section : FigureSections()) {
    if (!IsWanted(section, call.arguments.subspan(1))) continue;
    text += fmt::format("{}# {}\r\n", text.empty() ? "" : "\r\n", section.title);
    for (const Figure& figure : section.read(call.server)) text += Line(figure);
  }
  call.reply.Text(text);
}

}  // namespace

std::span<const Command> InfoCommands() {
  static constexpr std::array kCommands = {
      Command{"info", -1, Command::kNone, kNoKeys, Info, "Returns the server's state and figures."},
  };
  return kCommands;
}

}  // namespace hitd::daemon
