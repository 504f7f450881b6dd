#pragma once

#include <absl/status/status.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "client/cli/tally.h"
#include "hitd/client.h"

namespace hitd {

// Turns text of one key a line into batches of increments, in bounded memory. A batch is atomic
// and covers a run of lines, so what is counted is always the input's first so many lines.
// After a failure, only progress() may be called.
class LineCounter {
 public:
  // Applies a batch, with the status codes of Client::AddMany.
  using Sink = std::function<absl::Status(std::span<const Client::Increment>)>;

  struct Progress {
    int64_t lines_counted = 0;   // Blank ones too, so that it says where to resume.
    int64_t lines_in_doubt = 0;  // Those after them, in a batch that got no reply.
    int64_t hits = 0;            // The counted lines that held a key.
  };

  explicit LineCounter(Sink sink);

  // Takes the next bytes, cut anywhere. At a bad line it ships those before it, and fails.
  absl::Status Feed(std::string_view bytes);

  // Ships every whole line so far.
  absl::Status Ship();

  // At the end of the input: ships the rest, with a last line that lacks its newline.
  absl::Status Finish();

  bool has_unshipped_lines() const { return lines_read_ > progress_.lines_counted; }
  const Progress& progress() const { return progress_; }

 private:
  absl::Status CountLine(std::string_view line);
  absl::Status RefuseLine(std::string_view line);

  Sink sink_;
  Tally tally_;
  std::string unfinished_line_;
  int64_t lines_read_ = 0;
  Progress progress_;
};

}  // namespace hitd
