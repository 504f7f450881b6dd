#include "client/cli/transfer/export_command.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <unistd.h>

#include "client/cli/transfer/csv_format.h"
#include "client/cli/transfer/export_output.h"
#include "client/cli/transfer/json_lines.h"
#include "client/terminal/progress_bar.h"
#include "client/terminal/quantities.h"
#include "client/terminal/text.h"

namespace hitd {
namespace {

// Valid UTF-8 can still reorder a line.
std::string ForTerminal(const std::string& lines) {
  std::string text;
  for (const absl::string_view line : absl::StrSplit(lines, '\n', absl::SkipEmpty())) {
    text += Printable({line.data(), line.size()}) + '\n';
  }
  return text;
}

class Exporter {
 public:
  Exporter(Client& client, ExportOutput& output, int database, bool json)
      : client_(client), output_(output), database_(database), json_(json) {}

  absl::Status Run(const std::string& prefix) {
    absl::StatusOr<ExportSnapshot> snapshot =
        client_.Export(prefix, {.history = json_ && database_ == 0});
    if (!snapshot.ok()) return snapshot.status();
    if (absl::Status opened = AppendOpening(prefix); !opened.ok()) return opened;
    ProgressBar bar(ProgressUnit::kCount);
    while (true) {
      const absl::StatusOr<std::vector<KeyRow>> page = snapshot->pages.Next();
      if (!page.ok()) return page.status();
      if (page->empty()) break;
      for (const KeyRow& row : *page) Append(row);
      if (absl::Status written = Flush(); !written.ok()) return written;
      if (output_.is_terminal()) continue;
      bar.Update("Exporting", rows_ + values_left_out_, snapshot->keys_in_database);
    }
    if (json_) AppendJsonClosing(text_, rows_);
    const absl::Status written = Flush();
    return written.ok() ? output_.Finish() : written;
  }

  // Empty if nothing.
  std::string LeftOut() const {
    std::vector<std::string> parts;
    if (!json_ && database_ == 0) parts.emplace_back("history");
    if (values_left_out_ > 0) {
      parts.push_back(FormatCount(values_left_out_, "non-counter value"));
    }
    if (flags_left_out_ > 0) {
      parts.push_back("the memcached flags of " + FormatCount(flags_left_out_, "counter"));
    }
    return fmt::to_string(fmt::join(parts, ", and "));
  }

  int64_t rows() const { return rows_; }

 private:
  absl::Status AppendOpening(const std::string& prefix) {
    if (!json_) {
      AppendCsvHeader(text_);
      return absl::OkStatus();
    }
    const absl::StatusOr<std::string> zone = client_.Zone();
    if (zone.ok()) AppendJsonOpening(text_, *zone, database_, prefix);
    return zone.status();
  }

  void Append(const KeyRow& row) {
    if (json_) {
      AppendJsonRow(text_, row);
    } else if (row.content.type == KeyContent::Type::kCounter) {
      AppendCsvRow(text_, row.key, row.content.total, row.expires_at_ms);
      flags_left_out_ += row.flags != 0 ? 1 : 0;
    } else {
      ++values_left_out_;
      return;
    }
    ++rows_;
  }

  absl::Status Flush() {
    absl::Status written = output_.Write(output_.is_terminal() ? ForTerminal(text_) : text_);
    text_.clear();
    return written;
  }

  Client& client_;
  ExportOutput& output_;
  const int database_;
  const bool json_;
  std::string text_;
  int64_t rows_ = 0;
  int64_t values_left_out_ = 0;
  int64_t flags_left_out_ = 0;
};

}  // namespace

ExitStatus RunExport(const Invocation& invocation, const std::string& prefix,
                     const std::string& path) {
  const bool is_named_json =
      path.ends_with(".jsonl") || path.ends_with(".ndjson") || path.ends_with(".json");
  const bool json = invocation.json || (is_named_json && !invocation.csv);
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  const absl::StatusOr<std::unique_ptr<ExportOutput>> output = ExportOutput::Open(path);
  if (!output.ok()) return invocation.Fail(output.status());

  Exporter exporter(*client, **output, invocation.database, json);
  if (const absl::Status status = exporter.Run(prefix); !status.ok()) {
    (*output)->Abandon(json ? "" : fmt::format("{}\n", kCsvFailureLine));
    return invocation.Fail(status);
  }
  if (isatty(STDERR_FILENO) != 0 && !(*output)->is_terminal()) {
    PrintError("exported " + FormatCount(exporter.rows(), "row"));
  }
  if (const std::string left_out = exporter.LeftOut(); !left_out.empty()) {
    PrintError(fmt::format("CSV leaves out {}; --json carries everything", left_out));
  }
  return ExitStatus::kDone;
}

}  // namespace hitd
