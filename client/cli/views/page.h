#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/terminal/screen.h"

namespace hitd {

// A view's lines on a terminal, kept within its width.
class Page {
 public:
  explicit Page(const Screen& screen) : screen_(screen) {}

  // Text that is already printable, and fits.
  void Line(std::string text = "") { lines_.push_back(std::move(text)); }

  // Any bytes. Lines break between the phrases, and a phrase too long for one is shortened.
  void Phrases(const std::vector<std::string>& phrases, Ink ink, std::string_view gap = " ");

  // Breaks between words, and adds nothing for empty text.
  void Paragraph(const std::string& text, Ink ink);

  // The columns that a bar may take to the right of `line`, after a gap of two.
  size_t RoomAfter(const std::string& line) const;

  const std::vector<std::string>& lines() const { return lines_; }
  std::string Text() const;

 private:
  const Screen screen_;
  std::vector<std::string> lines_;
};

// The phrase `starting with "PREFIX"`, after the others; none for an empty prefix.
std::vector<std::string> WithPrefix(std::vector<std::string> phrases, const std::string& prefix);

// `line`, and after a gap `more`, if there is any.
std::string Beside(std::string line, std::string_view more);

}  // namespace hitd
