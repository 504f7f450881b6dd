#include <absl/status/status.h>
#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "client/cli/commands.h"
#include "client/terminal/quantities.h"

namespace hitd {
namespace {

// The protocol's own limit. The daemon's is lower, and its refusal gives it.
constexpr size_t kMaxInputBytes = size_t{512} << 20;

absl::StatusOr<std::string> ReadStandardInput() {
  std::string input;
  std::array<char, BUFSIZ> block;
  while (const size_t size = std::fread(block.data(), 1, block.size(), stdin)) {
    if (input.size() + size > kMaxInputBytes) {
      return absl::OutOfRangeError(
          fmt::format("stdin holds over {}, too much for a value", FormatBytes(kMaxInputBytes)));
    }
    input.append(block.data(), size);
  }
  if (std::ferror(stdin) == 0) return input;
  return absl::UnavailableError("cannot read stdin: " + std::generic_category().message(errno));
}

const char* WhyNotStored(SetOptions::When when) {
  if (when == SetOptions::When::kAbsent) return "not stored: the key exists";
  if (when == SetOptions::When::kPresent) return "not stored: the key does not exist";
  return "not stored: the key does not hold the value given to --if-equal";
}

}  // namespace

ExitStatus RunSet(const Invocation& invocation, const std::string& key, const std::string& operand,
                  const SetOptions& options) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  const absl::StatusOr<std::string> value = operand == "-" ? ReadStandardInput() : operand;
  if (!value.ok()) return invocation.FailWrite(value.status());
  const absl::StatusOr<bool> stored = client->Set(key, *value, options);
  if (!stored.ok()) return invocation.FailWrite(stored.status());

  const Format format = invocation.format();
  std::string result;
  if (format == Format::kJson) result = JsonLine({{"key", key}, {"stored", *stored}});
  if (!*stored) return PrintRefusal(result, WhyNotStored(options.when));
  if (format == Format::kTerminal) result = fmt::format("Stored {}.\n", FormatBytes(value->size()));
  return PrintResult(result);
}

}  // namespace hitd
