#pragma once

#include <utility>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#define HITD_RETURN_IF_ERROR(expression)                              \
  do {                                                                \
    if (absl::Status hitd_status = (expression); !hitd_status.ok()) { \
      return hitd_status;                                             \
    }                                                                 \
  } while (false)

#define HITD_JOIN_EXPANDED(a, b) a##b
#define HITD_JOIN(a, b) HITD_JOIN_EXPANDED(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define HITD_ASSIGN_OR_RETURN(target, expression)       \
  auto HITD_JOIN(hitd_result, __LINE__) = (expression); \
  if (!HITD_JOIN(hitd_result, __LINE__).ok()) {         \
    return HITD_JOIN(hitd_result, __LINE__).status();   \
  }                                                     \
  target = *std::move(HITD_JOIN(hitd_result, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)
