#include "storage/rules/unsigned_counter.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>
#include <string>

#include "storage/rules/text.h"
#include "storage/rules/values.h"

namespace hitd {
namespace {

constexpr std::string_view kBlanks = " \t\r\n\v\f";
constexpr uint64_t kMaxCounter = std::numeric_limits<int64_t>::max();

uint64_t Step(uint64_t old, Direction direction, uint64_t amount) {
  return direction == Direction::kUp ? old + amount : old - std::min(old, amount);
}

// Blanks may stand around the digits, and C clients may store a terminator behind them.
std::optional<uint64_t> ParseUnsigned(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  if (text.starts_with('+')) text.remove_prefix(1);
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool ends_well = end == text.data() + text.size() || *end == '\0' ||
                         kBlanks.find(*end) != std::string_view::npos;
  return error == std::errc() && ends_well ? std::optional(number) : std::nullopt;
}

std::optional<uint64_t> NumberOf(const Value& value) {
  if (value.kind == Kind::kBytes) return ParseUnsigned(value.bytes);
  if (value.kind == Kind::kCounter && value.total >= 0) return value.total;
  return std::nullopt;
}

}  // namespace

UnsignedResult StepUnsigned(Keyspace& keyspace, const Key& key, Direction direction,
                            uint64_t amount) {
  if (Entry* counter = keyspace.ReadPlainCounter(key); counter != nullptr && counter->total >= 0) {
    if (const uint64_t total = Step(counter->total, direction, amount); total <= kMaxCounter) {
      const auto signed_total = static_cast<int64_t>(total);
      keyspace.WritePlainIncrement(key, *counter, signed_total, signed_total - counter->total);
      return {UnsignedResult::Outcome::kChanged, total};
    }
  }
  const Keyspace::Slot slot = keyspace.Read(key);
  if (!slot.value.exists()) return {UnsignedResult::Outcome::kAbsent};
  const std::optional<uint64_t> old = NumberOf(slot.value);
  if (!old) return {UnsignedResult::Outcome::kNotANumber};
  const uint64_t total = Step(*old, direction, amount);
  const Attributes attributes = AfterChange(keyspace, slot.value);
  if (total <= kMaxCounter && *old <= kMaxCounter) {
    keyspace.WriteIncrement(slot, Value::Counter(static_cast<int64_t>(total), attributes),
                            static_cast<int64_t>(total - *old));
  } else {
    keyspace.Write(slot, ValueOfText(std::to_string(total), attributes));
  }
  return {UnsignedResult::Outcome::kChanged, total};
}

}  // namespace hitd
