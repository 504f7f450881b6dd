#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hitd {

// The most that any hitd takes.
inline constexpr size_t kMaxValueBytes = size_t{16} << 20;

// One key on its way in. It borrows its text.
struct Row {
  enum class Holds : uint8_t { kCounter, kBytes, kOnlyHistory };

  // A counter if `value` is an integer in its one plain spelling, as in the daemon.
  void SetValue(std::string_view value);

  std::string_view key;
  Holds holds = Holds::kCounter;
  int64_t total = 0;
  std::string_view bytes;
  int64_t expires_at_ms = 0;
  uint32_t flags = 0;
  std::string_view history;  // As HIT.RESTORE takes it.
  uint64_t line = 0;         // 0 if it comes from no file.
};

using RowSink = absl::FunctionRef<absl::Status(const Row&)>;

// What the user must hear although nothing failed: what was left out, and what was assumed.
using Remarks = std::vector<std::string>;

std::optional<int64_t> ParsePlainInteger(std::string_view text);

// In quotes and shortened, for a message.
std::string Quoted(std::string_view bytes);

// A fault of the input, with its line unless that is 0.
absl::Status LineError(uint64_t line, std::string_view cause);

}  // namespace hitd
