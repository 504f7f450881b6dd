#include "client/cli/transfer/batch_sender.h"

#include <fmt/core.h>

namespace hitd {

absl::Status BatchSender::Send(std::span<const Row> rows) {
  while (!rows.empty()) {
    const Row& row = rows.front();
    const absl::StatusOr<bool> added = Add(row);
    if (!added.ok()) return added.status();
    if (*added) {
      names_.key_starts_and_lines.emplace_back(names_.keys.size(), row.line);
      names_.keys += row.key;
      rows = rows.subspan(1);
    } else if (absl::Status flushed = Flush(); !flushed.ok()) {
      return flushed;
    }
  }
  return absl::OkStatus();
}

absl::Status BatchSender::Finish() {
  absl::Status status = batch_.empty() ? absl::OkStatus() : Flush();
  if (status.ok()) status = AwaitSent();
  return status.ok() && job_ != nullptr ? job_->Finish() : status;
}

absl::StatusOr<bool> BatchSender::Add(const Row& row) {
  using Type = KeyContent::Type;
  const bool is_counter = row.holds == Row::Holds::kCounter;
  if (is_counter && row.expires_at_ms == 0 && row.flags == 0 && row.history.empty()) {
    return batch_.Add(row.key, row.total);
  }
  absl::StatusOr<std::vector<BucketCount>> history = ParseBucketCounts(row.history);
  if (!history.ok()) return history.status();
  const Type other = row.holds == Row::Holds::kBytes ? Type::kBytes : Type::kNothing;
  return batch_.Add(
      {.key = std::string(row.key),
       .content = {is_counter ? Type::kCounter : other, row.total, std::string(row.bytes)},
       .expires_at_ms = row.expires_at_ms,
       .flags = row.flags,
       .history = *std::move(history)});
}

absl::Status BatchSender::Flush() {
  if (absl::Status applied = AwaitSent(); !applied.ok()) return applied;
  const absl::StatusOr<ImportOptions> options =
      job_ == nullptr
          ? ImportOptions{.mode = mode_}
          : job_->Announce(batch_.size(),
                           names_.keys.substr(names_.key_starts_and_lines.back().first));
  if (!options.ok()) return options.status();
  position_after_sent_ = options->position + static_cast<int64_t>(batch_.size());
  sent_ = client_.StartImport(batch_, *options);
  batch_.Clear();
  std::swap(names_, sent_names_);
  names_.keys.clear();
  names_.key_starts_and_lines.clear();
  return absl::OkStatus();
}

absl::Status BatchSender::AwaitSent() {
  if (!sent_) return absl::OkStatus();
  const absl::StatusOr<ImportReply> reply = sent_->Wait();
  sent_.reset();
  if (!reply.ok()) return reply.status();
  const auto& rows = sent_names_.key_starts_and_lines;
  if (const std::optional<ImportReply::Conflict>& conflict = reply->conflict) {
    const auto [start, line] = rows.at(conflict->row);
    const size_t end =
        conflict->row + 1 < rows.size() ? rows[conflict->row + 1].first : sent_names_.keys.size();
    return LineError(line, fmt::format("{} was changed during the import: {}",
                                       Quoted(sent_names_.keys.substr(start, end - start)),
                                       conflict->cause.empty() ? "it holds another value now"
                                                               : conflict->cause));
  }
  if (reply->position != position_after_sent_) {
    return absl::AbortedError("another hit is running this same import");
  }
  applied_ += std::ssize(rows);
  return absl::OkStatus();
}

}  // namespace hitd
