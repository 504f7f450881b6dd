#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace hitd {

// Called often during long work. `total_bytes` may be an estimate that `done_bytes` passes.
using Progress =
    std::function<void(std::string_view stage, uint64_t done_bytes, uint64_t total_bytes)>;

}  // namespace hitd
