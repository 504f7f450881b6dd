#include "tools/admin/console.h"

#include <algorithm>

#include <fmt/core.h>

#include "client/terminal/text.h"

namespace hitd::admin {

void Console::Say(std::string_view line) {
  bar_.reset();
  fmt::print("{}\n", Printable(line));
}

Progress Console::progress() {
  return [this](std::string_view stage, uint64_t done_bytes, uint64_t total_bytes) {
    if (!bar_) bar_.emplace();
    bar_->Update(stage, std::min(done_bytes, total_bytes), total_bytes);
  };
}

}  // namespace hitd::admin
