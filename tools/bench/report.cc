#include "tools/bench/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "client/terminal/table.h"

namespace hitd::bench {
namespace {

using Json = nlohmann::ordered_json;

Json JsonOf(const Sample& sample) {
  Json json;
  for (const auto& [figure, value] : sample) json[std::string(figure.key)] = value;
  return json;
}

Json JsonOf(const Rounds& rounds) {
  Json json = {{"median", JsonOf(Medians(rounds))}};
  for (const Sample& sample : rounds) json["rounds"].push_back(JsonOf(sample));
  return json;
}

// A cell for each of the columns' figures. A peer lacks some of hitd's.
void AppendCells(const Sample& columns, const Sample& sample, std::vector<std::string>& cells) {
  for (const Reading& column : columns) {
    const auto found = std::ranges::find(sample, column.figure.key,
                                         [](const Reading& reading) { return reading.figure.key; });
    cells.push_back(found == sample.end() ? "" : found->Text());
  }
}

std::string RatioText(const RowResult& row) {
  const std::optional<double> ratio = row.Ratio();
  return ratio ? fmt::format("{:.2f}x", *ratio) : "no peer";
}

std::string Describe(const Contender& contender) {
  std::string text = fmt::format("{}: {}", contender.name(), contender.version);
  const char* separator = "; ";
  for (const std::string& word : contender.Settings()) {
    text += std::exchange(separator, " ") + (word.empty() ? "''" : word);
  }
  return text + "\n";
}

}  // namespace

std::string ToTable(const Sample& sample) {
  Table table({Table::Align::kLeft, Table::Align::kRight});
  for (const Reading& reading : sample) {
    table.AddRow({std::string(reading.figure.heading), reading.Text()});
  }
  return table.Render();
}

std::string ToJson(const Sample& sample) { return JsonOf(sample).dump() + "\n"; }

std::string ToTable(const Comparison& comparison) {
  const Rounds& first_rounds = comparison.rows.front().by_contender.front();
  const Sample& columns = first_rounds.front();
  const bool has_peers = comparison.contenders.size() > 1;

  std::vector<std::string> headings = {comparison.scenario, "server"};
  std::vector alignments(headings.size(), Table::Align::kLeft);
  for (const Reading& column : columns) headings.emplace_back(column.figure.heading);
  if (has_peers) headings.emplace_back("ratio");
  alignments.resize(headings.size(), Table::Align::kRight);
  Table table(alignments);
  table.AddRow(headings);

  for (const RowResult& row : comparison.rows) {
    for (size_t i = 0; i < comparison.contenders.size(); ++i) {
      if (row.by_contender[i].empty()) continue;
      std::vector<std::string> cells = {i == 0 ? row.name : "", comparison.contenders[i].name()};
      AppendCells(columns, Medians(row.by_contender[i]), cells);
      if (has_peers) cells.push_back(i == 0 ? RatioText(row) : "");
      table.AddRow(cells);
    }
  }

  std::string text =
      fmt::format("{}\nMedians, rounds: {}.{}\n", table.Render(), first_rounds.size(),
                  comparison.totals_checked ? " Every total was exact." : "");
  if (comparison.peer_seconds != comparison.seconds) {
    text += fmt::format("Each run lasted {} s on hitd and {} s on a peer.\n", comparison.seconds,
                        comparison.peer_seconds);
  }
  if (has_peers) text += "The ratio is hitd against the best peer: above 1, hitd is ahead.\n";
  if (comparison.scratch_in_memory) text += "The data was in memory, not on a disk.\n";
  for (const Contender& contender : comparison.contenders) text += Describe(contender);
  return text;
}

std::string ToJson(const Comparison& comparison) {
  Json json = {{"scenario", comparison.scenario},
               {"scratch_in_memory", comparison.scratch_in_memory},
               {"seconds", comparison.seconds},
               {"peer_seconds", comparison.peer_seconds}};
  for (const Contender& contender : comparison.contenders) {
    json["servers"][contender.name()] = {{"version", contender.version},
                                         {"flags", contender.Settings()}};
  }
  for (const RowResult& row : comparison.rows) {
    Json entry = {{"name", row.name}};
    if (const std::optional<double> ratio = row.Ratio()) entry["ratio"] = *ratio;
    for (size_t i = 0; i < comparison.contenders.size(); ++i) {
      if (row.by_contender[i].empty()) continue;
      entry["servers"][comparison.contenders[i].name()] = JsonOf(row.by_contender[i]);
    }
    json["rows"].push_back(entry);
  }
  return json.dump() + "\n";
}

}  // namespace hitd::bench
