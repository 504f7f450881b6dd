#include "storage/rules/text.h"

#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdlib>

namespace hitd {

std::optional<long double> ParseFloat(std::string_view text) {
  if (text.empty() || text.size() >= kMaxFloatTextBytes ||
      std::isspace(static_cast<unsigned char>(text[0])) != 0) {
    return std::nullopt;
  }
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const long double number = std::strtold(terminated.c_str(), &end);
  const bool out_of_range = errno == ERANGE && (std::isinf(number) || number == 0);
  if (end != terminated.data() + terminated.size() || out_of_range || std::isnan(number)) {
    return std::nullopt;
  }
  return number;
}

std::string FormatFloat(long double number) {
  std::string text(kMaxFloatTextBytes, '\0');
  text.resize(
      std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed, 17)
          .ptr -
      text.data());
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text == "-0" ? "0" : text;
}

}  // namespace hitd
