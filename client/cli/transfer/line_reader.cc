#include "client/cli/transfer/line_reader.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "client/cli/transfer/row.h"
#include "client/terminal/quantities.h"

namespace hitd {
namespace {

constexpr size_t kReadBytes = size_t{256} << 10;

struct Signature {
  std::string_view start;
  const char* meaning;
};

constexpr auto kByteOrderMarks = std::to_array<Signature>(
    {{"\xef\xbb\xbf", nullptr}, {"\xff\xfe", "UTF-16LE"}, {"\xfe\xff", "UTF-16BE"}});

constexpr auto kOtherFormats = std::to_array<Signature>({
    {"\x1f\x8b", "compressed; use `zcat FILE | hit import -`"},
    {"PK\x03\x04", "a workbook or a zip archive; save the sheet as CSV"},
    {"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"},
    {"REDIS00", "a Redis dump; start a Redis on it, and use --from-redis"},
});

absl::StatusOr<File> OpenSeekable(const std::string& path) {
  absl::StatusOr<File> file = path == "-" ? File::Adopt(dup(STDIN_FILENO), "stdin")
                                          : File::Adopt(open(path.c_str(), O_RDONLY), path);
  if (!file.ok()) return file;
  struct stat facts = {};
  if (fstat(file->fd(), &facts) == 0 && S_ISREG(facts.st_mode)) return file;
  absl::StatusOr<File> copy = File::Temporary();
  if (!copy.ok()) return copy;
  for (std::string buffer(kReadBytes, '\0');;) {
    const absl::StatusOr<size_t> size = file->Read(buffer);
    if (!size.ok()) return size.status();
    if (*size == 0) break;
    if (absl::Status written = copy->Write({buffer.data(), *size}); !written.ok()) return written;
  }
  lseek(copy->fd(), 0, SEEK_SET);
  return copy;
}

}  // namespace

absl::StatusOr<LineReader> LineReader::Open(const std::string& path, const std::string& encoding) {
  absl::StatusOr<File> file = OpenSeekable(path);
  if (!file.ok()) return file.status();
  LineReader reader(*std::move(file), encoding);
  if (absl::Status begun = reader.Begin(); !begun.ok()) return begun;
  return reader;
}

LineReader::LineReader(File file, std::string encoding)
    : file_(std::move(file)),
      encoding_(std::move(encoding)),
      first_offset_(lseek(file_.fd(), 0, SEEK_CUR)),
      size_bytes_(lseek(file_.fd(), 0, SEEK_END)) {}

absl::Status LineReader::Begin() {
  std::array<char, 8> buffer{};
  const absl::StatusOr<size_t> size = file_.ReadAt(first_offset_, buffer);
  if (!size.ok()) return size.status();
  const std::string_view start(buffer.data(), *size);
  for (const Signature& format : kOtherFormats) {
    if (!start.starts_with(format.start)) continue;
    return absl::InvalidArgumentError(fmt::format("the input is {}", format.meaning));
  }
  for (const Signature& mark : kByteOrderMarks) {
    if (!start.starts_with(mark.start)) continue;
    has_byte_order_mark_ = true;
    first_offset_ += mark.start.size();
    if (mark.meaning != nullptr) encoding_ = mark.meaning;
  }
  if (encoding_.empty() && start.find('\0') != std::string_view::npos) {
    return LineError(1, "it has zero bytes; if this is UTF-16, say --encoding UTF-16LE");
  }
  Rewind();
  if (encoding_.empty() || encoding_ == "bytes") return absl::OkStatus();
  absl::StatusOr<TextDecoder> decoder = TextDecoder::Open(encoding_);
  if (!decoder.ok()) return decoder.status();
  decoder_ = *std::move(decoder);
  return absl::OkStatus();
}

void LineReader::Rewind() {
  offset_ = first_offset_;
  at_end_ = false;
  undecoded_.clear();
  text_.clear();
  position_ = 0;
  line_number_ = 0;
}

std::optional<std::string_view> LineReader::Next() {
  for (size_t searched = 0; status_.ok(); status_ = ReadMore()) {
    const std::string_view rest = std::string_view(text_).substr(position_);
    const size_t end = rest.find(terminator_.value_or('\n'), searched);
    line_was_ended_ = end != std::string_view::npos;
    if (line_was_ended_ || (at_end_ && !rest.empty())) {
      position_ += line_was_ended_ ? end + 1 : rest.size();
      ++line_number_;
      return rest.substr(0, end);
    }
    if (at_end_) break;
    searched = rest.size();
  }
  return std::nullopt;
}

absl::Status LineReader::ReadMore() {
  text_.erase(0, std::exchange(position_, 0));
  if (text_.size() > kMaxLineBytes) {
    return LineError(line_number_ + 1, "it is longer than " + FormatBytes(kMaxLineBytes));
  }
  std::string& target = decoder_ ? undecoded_ : text_;
  const size_t kept = target.size();
  target.resize(kept + kReadBytes);
  const absl::StatusOr<size_t> size = file_.ReadAt(offset_, std::span(target).subspan(kept));
  if (!size.ok()) return size.status();
  target.resize(kept + *size);
  offset_ += *size;
  at_end_ = *size == 0;
  if (decoder_) {
    std::string_view rest = undecoded_;
    if (!decoder_->Decode(rest, text_) || (at_end_ && !rest.empty())) {
      return LineError(line_number_ + 1 + std::ranges::count(text_, '\n'),
                       fmt::format("it is not {}; name the right one with --encoding", encoding_));
    }
    undecoded_.erase(0, undecoded_.size() - rest.size());
  }
  // Excel's "CSV (Macintosh)" ends lines with CR alone.
  if (!terminator_) {
    const bool only_cr = text_.find('\n') == std::string::npos && text_.find('\r') < text_.size();
    terminator_ = only_cr ? '\r' : '\n';
  }
  return absl::OkStatus();
}

}  // namespace hitd
