#pragma once

#include <string>
#include <string_view>

namespace hitd::daemon {

// Any bytes as one line of valid UTF-8 that is safe on a terminal. A backslash is doubled and every
// other byte that cannot stay becomes \xNN, so different bytes never give the same text.
std::string Escape(std::string_view bytes);

}  // namespace hitd::daemon
