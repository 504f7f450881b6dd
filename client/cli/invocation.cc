#include "client/cli/invocation.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "client/terminal/text.h"

namespace hitd {
namespace {

constexpr char kHowToStart[] =
    "Start one with `hitd`, or name a running one's socket with --socket or HITD_SOCKET.";
constexpr char kHowToGetAccess[] =
    "This user needs write access to the socket and search access to its folders. Join the\n"
    "socket's group and log in again, or start hitd with --socket-group or --socket-mode.";

}  // namespace

absl::StatusOr<Client> Invocation::Connect() const {
  absl::StatusOr<Client> client = Client::Connect({.socket = socket, .database = database});
  const absl::Status status = client.status();
  if (absl::IsUnavailable(status)) {
    return absl::UnavailableError(absl::StrCat(status.message(), "\n", kHowToStart));
  }
  if (absl::IsPermissionDenied(status)) {
    return absl::PermissionDeniedError(absl::StrCat(status.message(), "\n", kHowToGetAccess));
  }
  return client;
}

ExitStatus Invocation::Fail(std::string_view message, JsonObject details) const {
  PrintError(message);
  if (json) {
    details.insert(details.begin(), {"error", std::string(message)});
    PrintResult(JsonLine(details));
  }
  return ExitStatus::kError;
}

ExitStatus Invocation::Fail(const absl::Status& status) const {
  return Fail(std::string(status.message()));
}

ExitStatus Invocation::FailUsage(std::string_view cause) const {
  const char* space = subcommand.empty() ? "" : " ";
  return Fail(absl::StrCat(std::string(cause), "\nSee `", program_invocation_short_name, " ",
                           subcommand, space, "--help`."));
}

ExitStatus Invocation::FailWrite(const absl::Status& status, const char* way_to_check) const {
  const bool in_doubt = absl::IsUnknown(status);
  const std::string doubt =
      in_doubt ? absl::StrCat("\nThe change may have been made: check with `", way_to_check, "`.")
               : "";
  return Fail(absl::StrCat(status.message(), doubt), {{"in_doubt", in_doubt}});
}

ExitStatus PrintResult(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return ExitStatus::kDone;
  }
  const std::string cause = std::generic_category().message(errno);
  PrintError(absl::StrCat("cannot write to stdout: ", cause, "; any change already made stands"));
  return ExitStatus::kError;
}

ExitStatus PrintView(const Rendered& view) {
  const ExitStatus printed = PrintResult(view.text);
  if (!view.note.empty()) PrintError(view.note);
  return printed;
}

ExitStatus PrintRefusal(std::string_view result, std::string_view reason) {
  const ExitStatus printed = PrintResult(result);
  PrintError(reason);
  return printed == ExitStatus::kDone ? ExitStatus::kRefused : printed;
}

void PrintError(std::string_view message) {
  std::string text = absl::StrCat(program_invocation_short_name, ": ");
  for (const absl::string_view line : absl::StrSplit(std::string(message), '\n')) {
    absl::StrAppend(&text, Printable({line.data(), line.size()}), "\n");
  }
  std::fputs(text.c_str(), stderr);
}

}  // namespace hitd
