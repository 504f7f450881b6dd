#include "client/cli/views/rows.h"

#include <utility>

#include "client/terminal/csv.h"
#include "client/terminal/quantities.h"
#include "client/terminal/text.h"

namespace hitd {

void Rows::Heading(std::initializer_list<std::string_view> names) {
  if (!is_csv()) return;
  Host("host");
  for (const std::string_view name : names) Verbatim(name);
  End();
}

Rows& Rows::Host(std::string_view host) { return with_hosts_ ? Text(host) : *this; }

Rows& Rows::Text(std::string_view text) {
  // A pipe often ends on a terminal, and a tab or a newline would split the row.
  if (!is_csv()) return Verbatim(Printable(text));
  Verbatim("");
  AppendCsvText(text_, output_.is_terminal ? Printable(text) : text);
  return *this;
}

Rows& Rows::Count(const KnownCount& count) {
  if (!is_csv()) return Verbatim(count ? PlainDigits(*count) : "unknown");
  Verbatim("");
  if (count) AppendCsvCount(text_, *count);
  return *this;
}

Rows& Rows::Verbatim(std::string_view text) {
  if (std::exchange(in_row_, true)) text_ += is_csv() ? ',' : '\t';
  text_ += text;
  return *this;
}

void Rows::End() {
  text_ += '\n';
  in_row_ = false;
}

}  // namespace hitd
