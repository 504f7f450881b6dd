#pragma once

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hitd::wire {

// A number's decimal spelling.
class Digits {
 public:
  explicit Digits(int64_t number);

  std::string_view view() const { return {digits_.data(), size_}; }

 private:
  std::array<char, sizeof "-9223372036854775808"> digits_;
  size_t size_;
};

void AppendArgument(std::string& bytes, std::string_view argument);

// One command in the Redis protocol.
class Request {
 public:
  // Marks an argument as a key, so that one that is too long is never sent.
  struct Key {
    std::string_view name;
  };
  // The name under which HIT.ONCE remembers a write.
  struct Writer {
    std::string_view name;
  };

  template <typename... Arguments>
  explicit Request(std::string_view command, const Arguments&... arguments) {
    Add(command, arguments...);
  }

  template <typename... Arguments>
  void Add(const Arguments&... arguments) {
    (AddOne(arguments), ...);
  }

  // Shortest text that reads back as the same number.
  void AddFloat(double argument);

  // For `count` arguments that AppendArgument wrote.
  void AddEncoded(std::string_view arguments, size_t count);

  // Why it must not be sent, if so.
  const absl::Status& validity() const { return validity_; }

  std::string Encode() const;

 private:
  void AddOne(std::string_view argument);
  void AddOne(int64_t argument) { AddOne(Digits(argument).view()); }
  void AddOne(Key key);
  void AddOne(Writer writer);
  void AddOne(const Request& wrapped);

  std::string arguments_;
  size_t count_ = 0;
  absl::Status validity_;
};

absl::Status CheckKey(std::string_view key);

// Parts that each fit a RequestBudget.
absl::StatusOr<std::vector<std::span<const std::string>>> SplitIntoRequests(
    std::span<const std::string> keys);

Request RequestFor(std::string_view command, std::span<const std::string> arguments);

}  // namespace hitd::wire
