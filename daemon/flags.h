#pragma once

#include <variant>

#include "daemon/settings.h"

namespace hitd::daemon {

struct ExitStatus {
  int code;
};

// A flag wins over the environment, and that over the config file. Where there is nothing to run,
// it has printed the help or the error.
std::variant<Settings, ExitStatus> ReadSettings(int argc, const char* const* argv);

}  // namespace hitd::daemon
