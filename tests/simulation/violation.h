#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include <absl/status/status.h>

namespace hitd::simulation {

// The store has broken a promise. It ends the seed.
class Violation : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  Violation(std::string_view what, const absl::Status& cause)
      : std::runtime_error(std::string(what).append(": ").append(std::string(cause.message()))) {}
};

inline void Require(bool holds, const char* otherwise) {
  if (!holds) throw Violation(otherwise);
}

}  // namespace hitd::simulation
