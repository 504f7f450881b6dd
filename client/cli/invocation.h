#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "client/cli/json.h"
#include "client/cli/views/output.h"
#include "hitd/client.h"

namespace hitd {

enum class ExitStatus { kDone = 0, kRefused = 1, kError = 2 };

// The flags that every subcommand takes, and with them its way to the daemon and to the user.
struct Invocation {
  std::string socket;
  int database = 0;
  bool json = false;
  bool csv = false;
  std::string subcommand;

  Output output() const { return Output::Standard(json, csv); }
  Format format() const { return output().format; }

  // A failure's message says what to do next.
  absl::StatusOr<Client> Connect() const;

  // Says why on stderr, and with --json also on stdout, where `details` join the message.
  ExitStatus Fail(std::string_view message, JsonObject details = {}) const;
  ExitStatus Fail(const absl::Status& status) const;

  // For words that make no sense together: also points to the help.
  ExitStatus FailUsage(std::string_view cause) const;

  // For a request that changes totals: also says whether it may have been applied.
  ExitStatus FailWrite(const absl::Status& status, const char* way_to_check = "hit get") const;
};

// Writes a subcommand's result to stdout.
ExitStatus PrintResult(std::string_view text);

// The same, with the view's note on stderr.
ExitStatus PrintView(const Rendered& view);

// The same when a limit or a condition has said no, with the reason on stderr.
ExitStatus PrintRefusal(std::string_view result, std::string_view reason);

// Writes to stderr. The message may have several lines, and any bytes.
void PrintError(std::string_view message);

}  // namespace hitd
