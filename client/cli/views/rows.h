#pragma once

#include <absl/numeric/int128.h>

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "client/cli/views/output.h"

namespace hitd {

// Nothing means unknown, which is not zero.
using KnownCount = std::optional<absl::int128>;

// Rows for other programs: CSV for Format::kCsv, or else fields with tabs between them.
class Rows {
 public:
  // With hosts, each row starts with a column for one.
  explicit Rows(const Output& output, bool with_hosts = false)
      : output_(output), with_hosts_(with_hosts) {}

  // Only CSV has a heading.
  void Heading(std::initializer_list<std::string_view> names);

  // Does nothing without hosts.
  Rows& Host(std::string_view host);
  // Any bytes.
  Rows& Text(std::string_view text);
  Rows& Count(const KnownCount& count);
  // The program's own words, which need neither quotes nor a guard.
  Rows& Verbatim(std::string_view text);
  void End();

  bool is_csv() const { return output_.format == Format::kCsv; }
  const std::string& text() const { return text_; }

 private:
  const Output output_;
  const bool with_hosts_;
  bool in_row_ = false;
  std::string text_;
};

}  // namespace hitd
