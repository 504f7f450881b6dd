#pragma once

#include <optional>
#include <string_view>

#include "client/terminal/progress_bar.h"
#include "storage/maintenance/progress.h"

namespace hitd::admin {

// Lines on stdout, with a progress bar between them.
class Console {
 public:
  // `line` may hold any bytes.
  void Say(std::string_view line);
  // Good for as long as this console.
  Progress progress();

 private:
  std::optional<ProgressBar> bar_;
};

}  // namespace hitd::admin
