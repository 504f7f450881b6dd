#include "client/cli/views/page.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "client/terminal/text.h"

namespace hitd {
namespace {

constexpr std::string_view kGap = "  ";
// On a wide screen a longer bar only takes the eye further from its number.
constexpr size_t kMaxBarColumns = 80;

}  // namespace

void Page::Phrases(const std::vector<std::string>& phrases, Ink ink, std::string_view gap) {
  std::string line;
  for (const std::string& phrase : phrases) {
    const std::string shown = Shortened(phrase, screen_.columns, screen_.ellipsis());
    if (!line.empty() && DisplayWidth(line) + gap.size() + DisplayWidth(shown) > screen_.columns) {
      Line(screen_.Paint(line, ink));
      line.clear();
    }
    line.append(line.empty() ? "" : gap).append(shown);
  }
  if (!line.empty()) Line(screen_.Paint(line, ink));
}

void Page::Paragraph(const std::string& text, Ink ink) {
  Phrases(absl::StrSplit(text, absl::ByAnyChar(" \n")), ink);
}

size_t Page::RoomAfter(const std::string& line) const {
  // Some terminals wrap as soon as the last column is written.
  const size_t taken = DisplayWidth(line) + kGap.size() + 1;
  return std::min(screen_.columns - std::min(screen_.columns, taken), kMaxBarColumns);
}

std::string Page::Text() const {
  std::string text;
  for (const std::string& line : lines_) text.append(line) += '\n';
  return text;
}

std::vector<std::string> WithPrefix(std::vector<std::string> phrases, const std::string& prefix) {
  if (!prefix.empty()) phrases.push_back("starting with \"" + prefix + '"');
  return phrases;
}

std::string Beside(std::string line, std::string_view more) {
  if (!more.empty()) line.append(kGap).append(more);
  return line;
}

}  // namespace hitd
