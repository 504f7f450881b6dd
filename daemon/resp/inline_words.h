#pragma once

#include <string_view>

#include "daemon/resp/request_parser.h"

namespace hitd::daemon {

// Splits at blanks as Redis does: "double quotes" take \n, \xff and the like, and 'single quotes'
// only \'. Returns false if a quote is left open or runs into the next word.
bool SplitInlineWords(std::string_view line, Words& words);

}  // namespace hitd::daemon
