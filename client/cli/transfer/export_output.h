#pragma once

#include <absl/status/statusor.h>

#include <memory>
#include <string>
#include <string_view>

#include "client/cli/transfer/file.h"

namespace hitd {

// Where an export goes. A file gets its name only once it is whole and on disk. Stdout cannot be
// taken back, so until Finish what it has been given always stops in the middle of a line.
class ExportOutput {
 public:
  // An empty path, or -, is stdout. One at a time.
  static absl::StatusOr<std::unique_ptr<ExportOutput>> Open(const std::string& path);

  ExportOutput(const ExportOutput&) = delete;
  ExportOutput& operator=(const ExportOutput&) = delete;
  ~ExportOutput();

  // Takes whole lines.
  absl::Status Write(std::string_view lines);
  absl::Status Finish();

  // Ends a stream with this text, for its reader. A file is removed instead.
  void Abandon(std::string_view last_words);

  bool is_terminal() const;

 private:
  ExportOutput(File file, std::string draft_path, std::string path);

  File file_;
  std::string draft_path_;  // Empty for a stream, and once finished.
  const std::string path_;
  std::string held_back_;
};

}  // namespace hitd
