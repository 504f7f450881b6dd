// The subcommands. Each has a file of its own; its flags and help are in a *_subcommands.cc.

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/invocation.h"
#include "client/cli/views/range.h"

namespace hitd {

// hit add KEY [N]
ExitStatus RunAdd(const Invocation& invocation, const std::string& key, int64_t delta,
                  const AddOptions& options);

// hit add -
ExitStatus RunAddLines(const Invocation& invocation);

// hit set KEY VALUE, where - stands for stdin
ExitStatus RunSet(const Invocation& invocation, const std::string& key, const std::string& operand,
                  const SetOptions& options);

// hit limit KEY MAX WINDOW
ExitStatus RunLimit(const Invocation& invocation, const ActionLimit& limit,
                    const AttemptOptions& options);

// hit list [PREFIX]
ExitStatus RunList(const Invocation& invocation, const std::string& prefix);

// hit get KEY...
ExitStatus RunGet(const Invocation& invocation, const std::vector<std::string>& keys);

// hit delete KEY...
ExitStatus RunDelete(const Invocation& invocation, const std::vector<std::string>& keys,
                     bool with_history);

// hit history KEY
ExitStatus RunHistory(const Invocation& invocation, const std::string& key,
                      const RangeWords& words);

// hit top [PREFIX]
inline constexpr int64_t kMaxTopRows = 100'000;
ExitStatus RunTop(const Invocation& invocation, const std::string& prefix, int64_t rows,
                  const RangeWords& words);

// hit sum [PREFIX]
ExitStatus RunSum(const Invocation& invocation, const std::string& prefix, const RangeWords& words);

// The furthest that the daemon looks back for the busiest counters.
inline constexpr std::chrono::milliseconds kLongestWatchInterval = std::chrono::seconds(10);

struct WatchOptions {
  std::string prefix;
  std::optional<int64_t> rows;
  std::chrono::milliseconds interval = std::chrono::seconds(1);
  std::optional<int64_t> updates;  // Nothing means until stopped.
};

// hit watch [PREFIX]
ExitStatus RunWatch(const Invocation& invocation, const WatchOptions& options);

// hit status
ExitStatus RunStatus(const Invocation& invocation);

}  // namespace hitd
