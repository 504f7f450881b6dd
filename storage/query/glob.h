#pragma once

#include <string>
#include <string_view>

namespace hitd {

// Patterns as Redis reads them: `*`, `?`, `[a-z]`, `[^abc]`, and `\` before a byte that stands for
// itself. fnmatch() will not do, since names may hold zero bytes.
bool MatchesGlob(std::string_view pattern, std::string_view name);

// What every match starts with.
std::string GlobPrefix(std::string_view pattern);

}  // namespace hitd
