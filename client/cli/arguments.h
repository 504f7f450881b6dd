// CLI11 gives meaning to words that are ordinary keys here: it splits "[a,b]", drops "{}", ends a
// subcommand at "++", and honours "--" only until the subcommand has one operand. So such words go
// to it behind a mark that makes them plain, and the mark comes off afterwards.

#pragma once

#include <span>
#include <string>
#include <vector>

namespace hitd {

// Takes the arguments after the program's name. Drops the first "--", marking all that follow it.
std::vector<std::string> MarkLiterals(std::span<const char* const> arguments);

std::string Unmarked(std::string argument);

// For a message that quotes marked arguments.
std::string WithoutMarks(std::string message);

}  // namespace hitd
