#include "client/cli/transfer/conflicts.h"

#include <absl/time/clock.h>
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "client/terminal/quantities.h"

namespace hitd {
namespace {

using Type = KeyContent::Type;

constexpr size_t kMaxShown = 5;
constexpr size_t kKeysPerRead = 4096;

bool Conflicts(ImportMode mode, const Row& row, const KeyContent& held) {
  if (held.type == Type::kNothing) return false;
  // The daemon passes over such a row if its key is taken.
  if (row.expires_at_ms != 0 && absl::FromUnixMillis(row.expires_at_ms) <= absl::Now())
    return false;
  if (mode == ImportMode::kAdd) {
    int64_t sum = 0;
    return held.type != Type::kCounter || __builtin_add_overflow(held.total, row.total, &sum);
  }
  if (held.type == Type::kCounter)
    return row.holds != Row::Holds::kCounter || row.total != held.total;
  return held.type != Type::kBytes || row.holds != Row::Holds::kBytes || row.bytes != held.bytes;
}

std::string Explain(ImportMode mode, const Row& row, const KeyContent& held) {
  std::string text = Quoted(row.key) + " holds ";
  if (held.type == Type::kCounter) text += std::to_string(held.total);
  if (held.type == Type::kBytes) text += Quoted(held.bytes);
  if (held.type == Type::kLimit) text += "a limit";
  if (mode == ImportMode::kAdd) {
    if (held.type != Type::kCounter) return text + ", which is no counter";
    return fmt::format("{}, and {} more would overflow it", text, row.total);
  }
  if (row.holds == Row::Holds::kOnlyHistory) return text + ", and the import has it deleted";
  return fmt::format(
      "{}, and the import has {}", text,
      row.holds == Row::Holds::kCounter ? std::to_string(row.total) : Quoted(row.bytes));
}

}  // namespace

bool Findings::Count(uint64_t line) {
  ++count_;
  return shown_.size() < kMaxShown || line < shown_.rbegin()->first;
}

void Findings::Describe(uint64_t line, const std::string& text) {
  shown_.emplace(line, LineError(line, text).message());
  if (shown_.size() > kMaxShown) shown_.erase(std::prev(shown_.end()));
}

absl::Status Findings::AsStatus(std::string_view advice) const {
  if (count_ == 0) return absl::OkStatus();
  std::string message;
  for (const auto& [line, text] : shown_) message += text + '\n';
  if (const int64_t more = count_ - std::ssize(shown_); more > 0) {
    message += fmt::format("and {} more\n", FormatCount(more));
  }
  return absl::InvalidArgumentError(message.append(advice));
}

absl::Status FindConflicts(Client& client, ImportMode mode, std::span<const Row> rows,
                           Findings& conflicts) {
  std::vector<std::string> keys;
  for (size_t step = kKeysPerRead; !rows.empty();) {
    keys.resize(std::min(step, rows.size()));
    for (size_t i = 0; i < keys.size(); ++i) keys[i] = rows[i].key;
    const absl::StatusOr<std::vector<KeyContent>> contents = client.Read(keys);
    // Together the values may be more than the daemon puts in one reply.
    if (absl::IsFailedPrecondition(contents.status()) && keys.size() > 1) {
      step = keys.size() / 2;
      continue;
    }
    if (!contents.ok()) return contents.status();
    for (size_t i = 0; i < keys.size(); ++i) {
      if (Conflicts(mode, rows[i], (*contents)[i]) && conflicts.Count(rows[i].line)) {
        conflicts.Describe(rows[i].line, Explain(mode, rows[i], (*contents)[i]));
      }
    }
    rows = rows.subspan(keys.size());
  }
  return absl::OkStatus();
}

}  // namespace hitd
