#include "client/cli/transfer/export_output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <utility>

namespace hitd {
namespace {

namespace fs = std::filesystem;

// The newline, and the comma or brace before it.
constexpr size_t kHeldBackBytes = 2;

const char* volatile draft_to_remove = nullptr;

void RemoveDraftAndEnd(int signal) {
  if (draft_to_remove != nullptr) unlink(draft_to_remove);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// A pipe takes up to PIPE_BUF bytes whole or not at all, even if the writer is killed. No piece
// ends where the last row would look complete.
absl::Status WriteInPieces(File& stream, std::string_view text) {
  while (text.size() > PIPE_BUF) {
    size_t size = PIPE_BUF;
    if (text[size - 1] == '\n') --size;
    if (text[size] == '\n') --size;
    if (text[size - 1] == ',') --size;
    if (absl::Status written = stream.Write(text.substr(0, size)); !written.ok()) return written;
    text.remove_prefix(size);
  }
  return stream.Write(text);
}

mode_t ModeOfNewFile() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

absl::StatusOr<std::unique_ptr<ExportOutput>> ExportOutput::Open(const std::string& path) {
  const bool is_stdout = path.empty() || path == "-";
  struct stat old = {};
  const bool exists = !is_stdout && stat(path.c_str(), &old) == 0;
  if (is_stdout || (exists && !S_ISREG(old.st_mode))) {
    absl::StatusOr<File> stream = is_stdout ? File::Adopt(dup(STDOUT_FILENO), "stdout")
                                            : File::Adopt(open(path.c_str(), O_WRONLY), path);
    if (!stream.ok()) return stream.status();
    return std::unique_ptr<ExportOutput>(new ExportOutput(*std::move(stream), "", path));
  }
  std::error_code error;
  const fs::path target = exists ? fs::canonical(path, error) : fs::absolute(path, error);
  if (error) return absl::ErrnoToStatus(error.value(), "cannot open " + path);
  std::string draft_path = target.parent_path() / ".hit-export-XXXXXX";
  absl::StatusOr<File> draft = File::Adopt(mkstemp(draft_path.data()), path);
  if (!draft.ok()) return draft.status();
  fchmod(draft->fd(), exists ? old.st_mode & 0777 : ModeOfNewFile());
  return std::unique_ptr<ExportOutput>(new ExportOutput(*std::move(draft), draft_path, target));
}

ExportOutput::ExportOutput(File file, std::string draft_path, std::string path)
    : file_(std::move(file)), draft_path_(std::move(draft_path)), path_(std::move(path)) {
  if (draft_path_.empty()) return;
  draft_to_remove = draft_path_.c_str();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ}) {
    if (std::signal(signal, RemoveDraftAndEnd) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

ExportOutput::~ExportOutput() {
  if (!draft_path_.empty()) unlink(draft_path_.c_str());
  draft_to_remove = nullptr;
}

absl::Status ExportOutput::Write(std::string_view lines) {
  if (lines.empty()) return absl::OkStatus();
  const size_t ready = lines.size() - kHeldBackBytes;
  held_back_ += lines.substr(0, ready);
  absl::Status written =
      draft_path_.empty() ? WriteInPieces(file_, held_back_) : file_.Write(held_back_);
  held_back_ = lines.substr(ready);
  return written;
}

absl::Status ExportOutput::Finish() {
  absl::Status written = file_.Write(std::exchange(held_back_, ""));
  if (!written.ok() || draft_path_.empty()) return written;
  if (fdatasync(file_.fd()) != 0) return file_.Failure("sync");
  if (std::rename(draft_path_.c_str(), path_.c_str()) != 0) return file_.Failure("replace");
  draft_to_remove = nullptr;
  draft_path_.clear();
  return absl::OkStatus();
}

void ExportOutput::Abandon(std::string_view last_words) {
  if (draft_path_.empty()) file_.Write(held_back_.append(last_words)).IgnoreError();
}

bool ExportOutput::is_terminal() const { return isatty(file_.fd()) != 0; }

}  // namespace hitd
