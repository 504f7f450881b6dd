#include "tools/bench/requests.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "tools/bench/dialogue.h"
#include "tools/bench/random.h"

namespace hitd::bench {
namespace {

constexpr size_t kGroupDigits = 4;
constexpr uint32_t kGroups = 10'000;
constexpr size_t kLineEndBytes = 2;
constexpr size_t kNoiseBytes = 4096 * kValueBytes;

constexpr auto kGroupText = [] {
  std::array<std::array<char, kGroupDigits>, kGroups> table{};
  for (uint32_t group = 0; group < kGroups; ++group) {
    uint32_t rest = group;
    for (size_t place = kGroupDigits; place-- > 0; rest /= 10) {
      table[group][place] = static_cast<char>('0' + rest % 10);
    }
  }
  return table;
}();

// Writes `number`, padded with zeros, into the `digits` bytes before `end`.
void WriteDigits(uint32_t number, size_t digits, char* end) {
  for (; digits >= kGroupDigits; digits -= kGroupDigits, number /= kGroups) {
    end -= kGroupDigits;
    std::memcpy(end, kGroupText[number % kGroups].data(), kGroupDigits);
  }
  for (; digits > 0; --digits, number /= 10) *--end = static_cast<char>('0' + number % 10);
}

size_t DigitsNeeded(const KeySpace& keys) { return fmt::formatted_size("{}", keys.count - 1); }

// Whole groups are quickest, so this takes in some of the padding where there is any.
size_t DigitsToWrite(const KeySpace& keys) {
  const size_t groups = (DigitsNeeded(keys) + kGroupDigits - 1) / kGroupDigits;
  return std::min(groups * kGroupDigits, keys.length_bytes - keys.prefix.size());
}

}  // namespace

absl::Status CheckKeysFit(const KeySpace& keys) {
  const size_t needed_bytes = keys.prefix.size() + DigitsNeeded(keys);
  if (needed_bytes <= keys.length_bytes) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format(
      "{} keys with the prefix '{}' need {} bytes each; raise --key-length or shorten --key-prefix",
      keys.count, keys.prefix, needed_bytes));
}

std::string KeyName(const KeySpace& keys, uint32_t number) {
  return fmt::format("{}{:0{}}", keys.prefix, number, keys.length_bytes - keys.prefix.size());
}

RequestBuffer::RequestBuffer(const Workload& workload) : digits_(DigitsToWrite(workload.keys)) {
  std::string request = DialogueOf(workload).request;
  const std::string key = KeyName(workload.keys, 0);
  for (size_t at = 0; (at = request.find(Dialogue::kKeyMark, at)) != std::string::npos;) {
    request.replace(at, key.size(), key);
    at += key.size();
    key_ends_.push_back(at);
  }
  request_size_bytes_ = request.size();
  for (uint32_t i = 0; i < workload.pipeline; ++i) bytes_ += request;
  if (workload.command != Command::kSet) return;
  noise_.resize(kNoiseBytes);
  Random random(workload.seed);
  for (char& byte : noise_) byte = static_cast<char>(random());
}

std::string_view RequestBuffer::Fill(std::span<const uint32_t> keys) {
  // Local copies, since a store through a char pointer would force the members to be read again.
  const size_t step_bytes = request_size_bytes_;
  const size_t digits = digits_;
  for (const size_t key_end : key_ends_) {
    char* request = bytes_.data();
    for (const uint32_t key : keys) {
      WriteDigits(key, digits, request + key_end);
      request += step_bytes;
    }
  }
  if (!noise_.empty()) RefreshValues(keys.size());
  return {bytes_.data(), keys.size() * step_bytes};
}

void RequestBuffer::RefreshValues(size_t requests) {
  for (size_t i = 1; i <= requests; ++i) {
    std::memcpy(&bytes_[i * request_size_bytes_ - kLineEndBytes - kValueBytes],
                &noise_[noise_used_bytes_], kValueBytes);
    noise_used_bytes_ = (noise_used_bytes_ + kValueBytes) % kNoiseBytes;
  }
}

}  // namespace hitd::bench
