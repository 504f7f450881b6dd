// How the store's things read in hit-admin's output.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "storage/key.h"
#include "storage/log/record.h"
#include "storage/maintenance/log_walk.h"

namespace hitd::admin {

// "2031-05-06T07:08:09.123Z"
std::string FormatTime(int64_t unix_ms);

// In double quotes, with escapes that tell any two strings apart.
std::string Quoted(std::string_view bytes);

// `db0 "signups"`, `writer "web-1"`
std::string DescribeKey(Space space, std::string_view name);

// "add", "set", "delete", "splice", "flush" or "census"
std::string_view ActionOf(const Record& record);
// Of the history that the record restores.
size_t BucketCount(const Record& record);

// "sliding" or "calendar"
inline std::string_view DescribeLimit(const Value& limit) {
  return limit.kind == Kind::kSlidingLimit ? "sliding" : "calendar";
}

// "frames 7 to 9, written between <time> and <time>"
std::string DescribeGap(const LogGap& gap);

}  // namespace hitd::admin
