#include "client/cli/views/contents_view.h"

#include <algorithm>

#include "client/cli/views/rows.h"
#include "client/terminal/quantities.h"
#include "client/terminal/table.h"

namespace hitd {
namespace {

using Row = ContentsView::Row;

bool IsBytes(const Row& row) { return row.content.type == KeyContent::Type::kBytes; }

absl::int128 Total(const Row& row) { return row.wide_total.value_or(row.content.total); }

std::string AsTable(const ContentsView& view, const Screen& screen) {
  const bool has_bytes = std::ranges::any_of(view.rows, IsBytes);
  std::vector<Table::Align> aligns(view.by_host ? 2 : 1, Table::Align::kLeft);
  aligns.push_back(has_bytes ? Table::Align::kLeft : Table::Align::kRight);
  Table table(aligns);
  const auto add = [&](const std::string& key, const std::string& host, const std::string& value) {
    table.AddRow(view.by_host ? std::vector{key, host, value} : std::vector{key, value});
  };
  add("KEY", "HOST", has_bytes ? "VALUE" : "TOTAL");
  for (const Row& row : view.rows) {
    add(row.key, row.host, IsBytes(row) ? ContentAsText(row.content) : FormatCount(Total(row)));
  }
  // A long value wraps anyway, so shortening the keys for it would gain nothing.
  return has_bytes ? table.Render() : table.Render(screen.columns);
}

std::string AsJson(const ContentsView& view, const Output& output) {
  std::vector<JsonObject> objects;
  objects.reserve(view.rows.size());
  for (const Row& row : view.rows) {
    JsonObject object = ContentAsJson(row.key, row.content);
    if (row.wide_total) object.back().value = *row.wide_total;
    if (view.by_host) object.insert(object.begin(), {"host", row.host});
    objects.push_back(output.Completed(std::move(object)));
  }
  return JsonArrayLine(objects);
}

std::string AsValueLines(const ContentsView& view) {
  // So that `hit get KEY > FILE` gives back what `hit set KEY - < FILE` stored.
  if (view.rows.size() == 1 && IsBytes(view.rows[0])) return view.rows[0].content.bytes;
  std::string text;
  for (const Row& row : view.rows) {
    text.append(IsBytes(row) ? row.content.bytes : PlainDigits(Total(row))) += '\n';
  }
  return text;
}

std::string AsRows(const ContentsView& view, const Output& output) {
  Rows rows(output, view.by_host);
  rows.Heading({"key", "value"});
  for (const Row& row : view.rows) {
    rows.Host(row.host).Text(row.key);
    (IsBytes(row) ? rows.Text(row.content.bytes) : rows.Count(Total(row))).End();
  }
  return rows.text();
}

}  // namespace

Rendered Render(const ContentsView& view, const Output& output) {
  if (output.format == Format::kTerminal) return {AsTable(view, output.screen)};
  if (output.format == Format::kJson) return {AsJson(view, output)};
  if (output.format == Format::kPlain && !view.by_host) return {AsValueLines(view)};
  return {AsRows(view, output)};
}

JsonObject ContentAsJson(const std::string& key, const KeyContent& content) {
  if (content.type == KeyContent::Type::kBytes) return {{"key", key}, {"value", content.bytes}};
  if (content.type == KeyContent::Type::kLimit) return {{"key", key}, {"limit", true}};
  return {{"key", key}, {"total", content.total}};
}

std::string ContentAsText(const KeyContent& content) {
  if (content.type == KeyContent::Type::kBytes) return '"' + content.bytes + '"';
  return content.type == KeyContent::Type::kLimit ? "(limit)" : FormatCount(content.total);
}

}  // namespace hitd
