#include "client/library/request.h"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <charconv>

#include "hitd/request_budget.h"

namespace hitd::wire {

Digits::Digits(int64_t number) {
  size_ =
      std::to_chars(digits_.data(), digits_.data() + digits_.size(), number).ptr - digits_.data();
}

void AppendArgument(std::string& bytes, std::string_view argument) {
  const Digits size(std::ssize(argument));
  const size_t start = bytes.size();
  bytes.resize(start + size.view().size() + argument.size() + std::string_view("$\r\n\r\n").size());
  char* out = &bytes[start];
  *out++ = '$';
  for (const std::string_view line : {size.view(), argument}) {
    out = std::ranges::copy(line, out).out;
    *out++ = '\r';
    *out++ = '\n';
  }
}

void Request::AddFloat(double argument) {
  std::array<char, sizeof "-1.7976931348623157e+308"> text;
  const char* end = std::to_chars(text.data(), text.data() + text.size(), argument).ptr;
  AddOne(std::string_view(text.data(), end - text.data()));
}

void Request::AddEncoded(std::string_view arguments, size_t count) {
  arguments_ += arguments;
  count_ += count;
}

std::string Request::Encode() const { return absl::StrCat("*", count_, "\r\n", arguments_); }

void Request::AddOne(std::string_view argument) {
  AppendArgument(arguments_, argument);
  ++count_;
}

void Request::AddOne(Key key) {
  validity_.Update(CheckKey(key.name));
  if (validity_.ok()) AddOne(key.name);
}

void Request::AddOne(Writer writer) {
  // Most likely a missing field. All such events would pass for one, and not be counted.
  if (writer.name.empty()) validity_.Update(absl::InvalidArgumentError("Once's id is empty"));
  AddOne(Key{writer.name});
}

void Request::AddOne(const Request& wrapped) {
  validity_.Update(wrapped.validity_);
  AddEncoded(wrapped.arguments_, wrapped.count_);
}

absl::Status CheckKey(std::string_view key) {
  if (key.size() <= RequestBudget::kMaxKeyBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a key may have ", RequestBudget::kMaxKeyBytes, " bytes, not ", key.size()));
}

absl::StatusOr<std::vector<std::span<const std::string>>> SplitIntoRequests(
    std::span<const std::string> keys) {
  std::vector<std::span<const std::string>> parts;
  while (!keys.empty()) {
    RequestBudget budget;
    size_t count = 0;
    for (const std::string& key : keys) {
      if (absl::Status valid = CheckKey(key); !valid.ok()) return valid;
      if (!budget.TakeKey(key)) break;
      ++count;
    }
    parts.push_back(keys.first(count));
    keys = keys.subspan(count);
  }
  return parts;
}

Request RequestFor(std::string_view command, std::span<const std::string> arguments) {
  Request request(command);
  for (const std::string& argument : arguments) request.Add(argument);
  return request;
}

}  // namespace hitd::wire
