#include "client/cli/line_counter.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "hitd/request_budget.h"

namespace hitd {
namespace {

constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
constexpr size_t kMaxLineBytes = kUtf8Mark.size() + RequestBudget::kMaxKeyBytes + sizeof('\r');

std::string_view KeyOf(std::string_view line) {
  // On any line, since `cat` carries each file's byte order mark into the stream.
  if (line.starts_with(kUtf8Mark)) line.remove_prefix(kUtf8Mark.size());
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

bool IsBlank(std::string_view key) {
  return std::ranges::all_of(key, [](char byte) { return byte == ' ' || byte == '\t'; });
}

// What shows that the input is not lines of keys at all, or null.
const char* FirstLineFault(std::string_view line) {
  if (line.starts_with("\xff\xfe") || line.starts_with("\xfe\xff")) {
    return "the input is UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`";
  }
  if (KeyOf(line).find('\r') != std::string_view::npos) {
    return "line 1 has a carriage return inside; if lines end that way, use `tr '\\r' '\\n'`";
  }
  return nullptr;
}

}  // namespace

LineCounter::LineCounter(Sink sink) : sink_(std::move(sink)) {}

absl::Status LineCounter::Feed(std::string_view bytes) {
  for (size_t end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    std::string_view line = bytes.substr(0, end);
    bytes.remove_prefix(end + 1);
    if (!unfinished_line_.empty()) line = unfinished_line_.append(line);
    if (absl::Status counted = CountLine(line); !counted.ok()) return counted;
    unfinished_line_.clear();
  }
  unfinished_line_.append(bytes);
  return unfinished_line_.size() > kMaxLineBytes ? RefuseLine(unfinished_line_) : absl::OkStatus();
}

absl::Status LineCounter::Ship() {
  if (!tally_.increments().empty()) {
    absl::Status shipped = sink_(tally_.increments());
    if (absl::IsUnknown(shipped)) progress_.lines_in_doubt = lines_read_ - progress_.lines_counted;
    if (!shipped.ok()) return shipped;
    for (const Client::Increment& sum : tally_.increments()) progress_.hits += sum.delta;
    tally_.Clear();
  }
  progress_.lines_counted = lines_read_;
  return absl::OkStatus();
}

absl::Status LineCounter::Finish() {
  if (!unfinished_line_.empty()) {
    if (absl::Status counted = Feed("\n"); !counted.ok()) return counted;
  }
  return Ship();
}

absl::Status LineCounter::CountLine(std::string_view line) {
  const std::string_view key = KeyOf(line);
  if (key.size() > RequestBudget::kMaxKeyBytes ||
      (lines_read_ == 0 && FirstLineFault(line) != nullptr)) {
    return RefuseLine(line);
  }
  while (!IsBlank(key) && !tally_.Count(key)) {
    if (absl::Status shipped = Ship(); !shipped.ok()) return shipped;
  }
  ++lines_read_;
  return absl::OkStatus();
}

absl::Status LineCounter::RefuseLine(std::string_view line) {
  if (absl::Status shipped = Ship(); !shipped.ok()) return shipped;
  if (const char* fault = FirstLineFault(line); lines_read_ == 0 && fault != nullptr) {
    return absl::InvalidArgumentError(fault);
  }
  return absl::InvalidArgumentError(fmt::format("line {} is too long: a key may have {} bytes",
                                                lines_read_ + 1, RequestBudget::kMaxKeyBytes));
}

}  // namespace hitd
