#pragma once

#include <absl/status/status.h>
#include <csv.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/transfer/line_reader.h"
#include "client/cli/transfer/tables/table_options.h"

namespace hitd {

// Splits at each delimiter, whatever quotes there are.
void SplitLine(std::string_view line, char delimiter, std::vector<std::string_view>& cells);

std::string_view WithoutPadding(std::string_view cell);

// Goes by the first line, since mysql -B does not escape a CR that ends a key.
bool HasCrlf(LineReader& lines);

// The rows of a table as cells, without their quotes or escapes. Passes over empty rows.
class RecordReader {
 public:
  // Starts at the top of the file, after so many lines.
  RecordReader(LineReader& lines, char delimiter, Dialect dialect, uint64_t skipped_lines);
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;
  ~RecordReader() { csv_free(&parser_); }

  // False at the end, or after a failure.
  bool Next();
  absl::Status status() const { return status_.ok() ? lines_.status() : status_; }

  // Valid until the next call of Next.
  std::span<const std::string_view> cells() const { return cells_; }
  uint64_t line() const { return line_; }

 private:
  void ReadSpreadsheet(std::string_view line);
  void ReadQuoted(std::string_view line);
  void ReadEscaped(std::string_view line);

  LineReader& lines_;
  const char delimiter_;
  const Dialect dialect_;
  const bool has_crlf_;
  csv_parser parser_{};
  bool record_ended_ = false;
  std::vector<std::string> decoded_;
  std::vector<std::string_view> cells_;
  uint64_t line_ = 0;
  absl::Status status_;
};

}  // namespace hitd
