#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "client/cli/transfer/encoding.h"
#include "client/cli/transfer/file.h"

namespace hitd {

// The lines of a file, which can be read more than once. A pipe is first copied to a temporary
// file. Text is turned into UTF-8 if the user or a UTF-16 byte order mark names its encoding.
class LineReader {
 public:
  // The largest value, with each byte escaped as JSON does, and room for the rest of its row.
  static constexpr size_t kMaxLineBytes = size_t{100} << 20;

  // The path - is stdin. The encoding may be empty, or "bytes" for none.
  static absl::StatusOr<LineReader> Open(const std::string& path, const std::string& encoding);

  // Valid until the next call, and with the CR of a CRLF. Nothing at the end, or after a failure.
  std::optional<std::string_view> Next();
  const absl::Status& status() const { return status_; }

  void Rewind();

  // Of the line that Next gave last.
  uint64_t line_number() const { return line_number_; }
  bool line_was_ended() const { return line_was_ended_; }

  bool has_byte_order_mark() const { return has_byte_order_mark_; }
  bool is_encoding_known() const { return has_byte_order_mark_ || !encoding_.empty(); }

  uint64_t bytes_read() const { return offset_; }
  uint64_t size_bytes() const { return size_bytes_; }

 private:
  LineReader(File file, std::string encoding);

  absl::Status Begin();
  absl::Status ReadMore();

  File file_;
  std::string encoding_;
  std::optional<TextDecoder> decoder_;
  uint64_t first_offset_ = 0;
  uint64_t size_bytes_ = 0;
  bool has_byte_order_mark_ = false;

  absl::Status status_;
  uint64_t offset_ = 0;
  bool at_end_ = false;
  std::string undecoded_;
  std::string text_;
  size_t position_ = 0;
  std::optional<char> terminator_;
  uint64_t line_number_ = 0;
  bool line_was_ended_ = false;
};

}  // namespace hitd
