#pragma once

// A counter's whole history as one argument: `m1800000000=5 h1799998200=5 d1799971200=5`.

#include <string_view>

#include "storage/history/series.h"

namespace hitd::daemon {

void AppendHistoryText(ByteBuffer& out, const PerUnit<Series>& history);
// Returns false if it is malformed.
bool ParseHistoryText(std::string_view text, PerUnit<Series>& history);

}  // namespace hitd::daemon
