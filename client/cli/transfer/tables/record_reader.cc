#include "client/cli/transfer/tables/record_reader.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "client/cli/transfer/row.h"

namespace hitd {
namespace {

constexpr size_t kMaxRecordBytes = size_t{1} << 20;

int IsPadding(unsigned char byte) { return byte == ' ' || byte == '\t' || byte == '\r'; }
int IsNewline(unsigned char byte) { return byte == '\n'; }

}  // namespace

void SplitLine(std::string_view line, char delimiter, std::vector<std::string_view>& cells) {
  cells.clear();
  for (size_t end = 0; (end = line.find(delimiter)) != std::string_view::npos;) {
    cells.push_back(line.substr(0, end));
    line.remove_prefix(end + 1);
  }
  cells.push_back(line);
}

std::string_view WithoutPadding(std::string_view cell) {
  while (!cell.empty() && IsPadding(cell.front())) cell.remove_prefix(1);
  while (!cell.empty() && IsPadding(cell.back())) cell.remove_suffix(1);
  return cell;
}

bool HasCrlf(LineReader& lines) {
  lines.Rewind();
  return lines.Next().value_or("").ends_with('\r');
}

RecordReader::RecordReader(LineReader& lines, char delimiter, Dialect dialect,
                           uint64_t skipped_lines)
    : lines_(lines), delimiter_(delimiter), dialect_(dialect), has_crlf_(HasCrlf(lines)) {
  csv_init(&parser_, CSV_STRICT | CSV_APPEND_NULL);
  csv_set_delim(&parser_, delimiter);
  csv_set_space_func(&parser_, IsPadding);
  csv_set_term_func(&parser_, IsNewline);
  lines_.Rewind();
  while (lines_.line_number() < skipped_lines && lines_.Next()) {
  }
}

bool RecordReader::Next() {
  while (const std::optional<std::string_view> line = lines_.Next()) {
    line_ = lines_.line_number();
    if (line->size() > kMaxRecordBytes) {
      status_ = LineError(line_, "it is over 1 MiB long, which is no row of a key and a count");
    } else if (dialect_ == Dialect::kMysql) {
      ReadEscaped(*line);
    } else {
      ReadSpreadsheet(*line);
    }
    if (!status_.ok()) return false;
    const auto is_blank = [](std::string_view cell) { return WithoutPadding(cell).empty(); };
    if (!std::ranges::all_of(cells_, is_blank)) return true;
  }
  return false;
}

// Most lines quote nothing, and are far quicker to split in place than through the parser.
void RecordReader::ReadSpreadsheet(std::string_view line) {
  SplitLine(line, delimiter_, cells_);
  bool has_quotes = false;
  for (std::string_view& cell : cells_) {
    cell = WithoutPadding(cell);
    has_quotes |= cell.starts_with('"');
  }
  if (has_quotes) ReadQuoted(line);
}

void RecordReader::ReadQuoted(std::string_view line) {
  const auto on_cell = [](void* text, size_t size, void* self) {
    static_cast<RecordReader*>(self)->decoded_.emplace_back(static_cast<const char*>(text), size);
  };
  const auto on_end = [](int, void* self) {
    static_cast<RecordReader*>(self)->record_ended_ = true;
  };
  const auto feed = [&](std::string_view text) {
    return csv_parse(&parser_, text.data(), text.size(), on_cell, on_end, this) == text.size();
  };
  decoded_.clear();
  record_ended_ = false;
  size_t size_bytes = 0;
  for (std::optional next = line; next && size_bytes < kMaxRecordBytes; next = lines_.Next()) {
    if (!feed(*next) || !feed("\n")) {
      status_ = LineError(line_, R"(a quote is out of place; inside quotes, write it twice: "")");
      return;
    }
    if (record_ended_) {
      cells_.assign(decoded_.begin(), decoded_.end());
      return;
    }
    size_bytes += next->size() + 1;
  }
  status_ = lines_.status().ok() ? LineError(line_, "a quote opens and is never closed")
                                 : lines_.status();
}

void RecordReader::ReadEscaped(std::string_view line) {
  if (has_crlf_ && line.ends_with('\r')) line.remove_suffix(1);
  SplitLine(line, delimiter_, cells_);
  if (line.find('\\') == std::string_view::npos) return;
  decoded_.clear();
  for (const std::string_view cell : cells_) {
    decoded_.push_back(absl::StrReplaceAll(
        {cell.data(), cell.size()},
        {{"\\\\", "\\"}, {"\\t", "\t"}, {"\\n", "\n"}, {"\\0", {"\0", 1}}, {"\\N", "NULL"}}));
  }
  cells_.assign(decoded_.begin(), decoded_.end());
}

}  // namespace hitd
