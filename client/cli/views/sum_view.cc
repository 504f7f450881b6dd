#include "client/cli/views/sum_view.h"

#include "client/cli/views/page.h"
#include "client/terminal/quantities.h"
#include "client/terminal/table.h"

namespace hitd {
namespace {

std::string Readable(const KnownCount& sum) { return sum ? FormatCount(*sum) : "unknown"; }

std::string AsText(const SumView& view, const Screen& screen) {
  Page page(screen);
  page.Phrases(
      WithPrefix({view.prefix.empty() ? "Sum of all counters" : "Sum of counters"}, view.prefix),
      Ink::kPlain);
  if (const auto& period = view.period) {
    page.Phrases(RangePhrases(period->used.value_or(period->asked), period->clock), Ink::kFaint);
  }
  if (view.by_host) {
    Table table({Table::Align::kLeft, Table::Align::kRight});
    for (const auto& [host, sum] : view.parts) table.AddRow({host, Readable(sum)});
    table.AddRow({"sum", Readable(view.sum)});
    const std::vector<std::string> lines = table.Lines(screen.columns, screen.ellipsis());
    for (const std::string& line : lines) {
      page.Line(screen.Paint(line, &line == &lines.back() ? Ink::kBold : Ink::kPlain));
    }
  } else {
    page.Line(screen.Paint(Readable(view.sum), Ink::kBold));
  }
  page.Paragraph(Caveat(view.period), Ink::kWarning);
  return page.Text();
}

JsonObject AsJson(const SumView& view) {
  JsonObject object = {{"prefix", view.prefix}};
  AppendPeriod(object, view.period);
  object.push_back({"sum", NumberOrNull(view.sum)});
  std::vector<JsonObject> hosts;
  hosts.reserve(view.parts.size());
  for (const auto& [host, sum] : view.parts) {
    hosts.push_back({{"host", host}, {"sum", NumberOrNull(sum)}});
  }
  if (view.by_host) object.push_back({"hosts", std::move(hosts)});
  return object;
}

std::string AsRows(const SumView& view, const Output& output) {
  Rows rows(output, view.by_host);
  rows.Heading({"prefix", "sum", "from", "to"});
  const std::vector<SumView::Part> whole = {{.sum = view.sum}};
  for (const auto& [host, sum] : view.by_host ? view.parts : whole) {
    rows.Host(host);
    if (rows.is_csv()) rows.Text(view.prefix);
    AppendPeriod(rows.Count(sum), view.period);
    rows.End();
  }
  return rows.text();
}

}  // namespace

Rendered Render(const SumView& view, const Output& output) {
  if (output.format == Format::kTerminal) return {AsText(view, output.screen)};
  if (output.format == Format::kJson) return {JsonLine(output.Completed(AsJson(view)))};
  return {AsRows(view, output), Caveat(view.period)};
}

}  // namespace hitd
