#include "client/cli/transfer/import_command.h"

#include <fmt/core.h>

#include "client/cli/transfer/add_job.h"
#include "client/cli/transfer/batch_sender.h"
#include "client/cli/transfer/conflicts.h"
#include "client/cli/transfer/intake.h"
#include "client/terminal/progress_bar.h"
#include "client/terminal/quantities.h"

namespace hitd {
namespace {

class Importer {
 public:
  Importer(const Invocation& invocation, const ImportRequest& request, Client& client)
      : invocation_(invocation), request_(request), client_(client) {}

  ExitStatus Run() {
    absl::Status status = Prepare();
    for (const std::string& remark : remarks_) PrintError(remark);
    if (status.ok() && !finished_at()) status = Check();
    if (!status.ok()) {
      return invocation_.Fail(
          fmt::format("{}\nNothing was imported.", std::string(status.message())),
          {{"imported", int64_t{0}}});
    }
    if (request_.dry_run || finished_at()) return Report();
    BatchSender sender(client_, request_.mode, job_ ? &*job_ : nullptr);
    status = Apply(sender);
    return status.ok() ? Report() : FailPartly(status, sender.applied());
  }

 private:
  bool adds() const { return request_.mode == ImportMode::kAdd; }
  std::optional<absl::Time> finished_at() const {
    return job_ ? job_->finished_at() : std::nullopt;
  }

  absl::Status Prepare() {
    const absl::StatusOr<SourceIdentity> source =
        TakeIn(request_, client_, invocation_.database, spool_, remarks_);
    // Remembering an import of nothing would stand in the way of the real one.
    if (!source.ok() || !adds() || spool_.size() == 0) return source.status();
    absl::StatusOr<AddJob> job =
        AddJob::Open(client_, *source, invocation_.database, request_.again);
    if (!job.ok()) return job.status();
    job_.emplace(*std::move(job));
    return absl::OkStatus();
  }

  // Visits the rows that are still to be applied, each key once.
  absl::Status ForEachGroup(const char* label,
                            absl::FunctionRef<absl::Status(std::span<const Row>)> visit) {
    ProgressBar bar(ProgressUnit::kCount);
    keys_ = 0;
    added_before_ = 0;
    return spool_.ForEachGroup(
        [this](Row& first, const Row& repeat) { return Merge(first, repeat); },
        [&](std::span<Row> group, uint64_t rows_passed) {
          const std::span<Row> rows = job_ ? job_->Remaining(group) : group;
          keys_ += std::ssize(rows);
          added_before_ += std::ssize(group) - std::ssize(rows);
          bar.Update(label, rows_passed, spool_.size());
          return visit(rows);
        });
  }

  absl::Status Merge(Row& first, const Row& repeat) {
    if (request_.redis) return absl::OkStatus();  // SCAN has come upon it again.
    if (!adds()) {
      if (repeats_.Count(repeat.line)) {
        repeats_.Describe(repeat.line,
                          fmt::format("{} is on line {} too", Quoted(repeat.key), first.line));
      }
    } else if (__builtin_add_overflow(first.total, repeat.total, &first.total)) {
      return LineError(
          repeat.line,
          fmt::format("the rows of {} add up to more than a counter holds", Quoted(repeat.key)));
    }
    return absl::OkStatus();
  }

  absl::Status Check() {
    const absl::StatusOr<int64_t> held_keys = client_.CountKeys();
    if (!held_keys.ok()) return held_keys.status();
    const bool may_conflict = request_.mode != ImportMode::kReplace && *held_keys > 0;
    Findings conflicts;
    absl::Status status = ForEachGroup("Checking", [&](std::span<const Row> rows) {
      return may_conflict ? FindConflicts(client_, request_.mode, rows, conflicts)
                          : absl::OkStatus();
    });
    status.Update(repeats_.AsStatus("Keep one row for each key, or say --add to add them all up."));
    status.Update(conflicts.AsStatus(
        adds() ? "Delete such keys, or take their rows out."
               : "Say --replace to overwrite such keys, or --add to add to their totals."));
    return status;
  }

  absl::Status Apply(BatchSender& sender) {
    const absl::Status sent =
        ForEachGroup("Importing", [&](std::span<const Row> rows) { return sender.Send(rows); });
    return sent.ok() ? sender.Finish() : sent;
  }

  const char* NextStep(int64_t applied) const {
    if (!adds()) return "Running it again is harmless.";
    // The daemon may have noted the end, and then --again would start afresh.
    if (request_.again && applied == keys_)
      return "That was all; run it without --again to end it.";
    return "The same command resumes it, and adds nothing twice.";
  }

  ExitStatus FailPartly(const absl::Status& status, int64_t applied) const {
    const bool in_doubt = absl::IsUnknown(status);
    return invocation_.Fail(
        fmt::format("{}\nImported {}{}. {}", std::string(status.message()),
                    FormatCount(applied, "key"), in_doubt ? ", and perhaps some more" : "",
                    NextStep(applied)),
        {{"imported", applied}, {"in_doubt", in_doubt}});
  }

  ExitStatus Report() const {
    if (const std::optional<absl::Time> time = finished_at()) {
      PrintError(fmt::format("this was already added, on {}; --again adds it once more",
                             absl::FormatTime("%Y-%m-%d %H:%M %Z", *time, absl::LocalTimeZone())));
    } else if (added_before_ > 0) {
      PrintError(fmt::format("resumed after {} that an earlier run added",
                             FormatCount(added_before_, "key")));
    }
    if (invocation_.json) {
      return PrintResult(JsonLine({{request_.dry_run ? "would_import" : "imported", keys_},
                                   {"already_added", finished_at().has_value()}}));
    }
    if (invocation_.format() != Format::kTerminal) return PrintResult(fmt::format("{}\n", keys_));
    return PrintResult(fmt::format("{} {}.\n", request_.dry_run ? "Would import" : "Imported",
                                   FormatCount(keys_, "key")));
  }

  const Invocation& invocation_;
  const ImportRequest& request_;
  Client& client_;
  RowSpool spool_;
  Remarks remarks_;
  std::optional<AddJob> job_;
  Findings repeats_;
  int64_t keys_ = 0;
  int64_t added_before_ = 0;
};

}  // namespace

ExitStatus RunImport(const Invocation& invocation, const ImportRequest& request) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  return Importer(invocation, request, *client).Run();
}

}  // namespace hitd
