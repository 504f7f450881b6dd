#include "client/library/request.h"

#include <absl/strings/str_cat.h>

namespace hitd {

Request::Request(std::string_view command, size_t argument_count) {
  AddHeader('*', 1 + argument_count);
  Add(command);
}

void Request::Add(std::string_view argument) {
  AddHeader('$', argument.size());
  bytes_.append(argument).append("\r\n");
}

void Request::Add(int64_t argument) {
  const absl::AlphaNum digits(argument);
  Add(std::string_view(digits.data(), digits.size()));
}

void Request::AddHeader(char type, size_t count) {
  const absl::AlphaNum digits(count);
  bytes_.push_back(type);
  bytes_.append(digits.data(), digits.size()).append("\r\n");
}

}  // namespace hitd
