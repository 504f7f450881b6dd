// Client's calls that write a store in bulk, and the notes that keep their place.

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <array>
#include <utility>

#include "client/library/calls/calls.h"

namespace hitd {
inline namespace api {
namespace {

constexpr std::array<std::string_view, 3> kModeWords = {"NEW", "REPLACE", "ADD"};

std::optional<ImportReply::Conflict> ConflictIn(const absl::Status& status) {
  absl::string_view message = status.message();
  if (!absl::IsFailedPrecondition(status) || !absl::ConsumePrefix(&message, "CONFLICT ")) {
    return std::nullopt;
  }
  const std::pair<std::string, std::string> words =
      absl::StrSplit(message, absl::MaxSplits(' ', 1));
  size_t row = 0;
  if (!absl::SimpleAtoi(words.first, &row)) return std::nullopt;
  return ImportReply::Conflict{row, words.second};
}

}  // namespace

absl::StatusOr<ImportReply> PendingImport::Wait() {
  const absl::StatusOr<int64_t> position = Decode(channel_->Collect(*ticket_), wire::AsInteger);
  if (position.ok()) return ImportReply{.position = *position};
  std::optional<ImportReply::Conflict> conflict = ConflictIn(position.status());
  if (!conflict) return position.status();
  return ImportReply{.position = position_, .conflict = std::move(conflict)};
}

absl::StatusOr<ImportReply> Client::Import(const ImportBatch& batch, const ImportOptions& options) {
  return StartImport(batch, options).Wait();
}

PendingImport Client::StartImport(const ImportBatch& batch, const ImportOptions& options) {
  Request request(batch.detailed_ ? "HIT.RESTORE" : "HIT.IMPORT",
                  kModeWords[static_cast<size_t>(options.mode)], Request::Key{options.job},
                  options.position);
  request.AddEncoded(batch.arguments_, batch.size() * (batch.detailed_ ? 6 : 2));
  return {channel_, channel_->Post(wire::WrapIfAny(once_.get(), std::move(request))),
          options.position};
}

absl::StatusOr<int64_t> Client::ImportPosition(std::string_view job) {
  return Decode(channel_->Ask(Request("HIT.NOTE", Request::Key{job})), [](Field position) {
    return position.is_nil() ? 0 : static_cast<int64_t>(position.Count());
  });
}

absl::StatusOr<std::optional<std::string>> Client::Note(std::string_view name) {
  return Decode(channel_->Ask(Request("HIT.NOTE", Request::Key{name})), wire::AsTextOrNil);
}

absl::Status Client::SetNote(std::string_view name, std::string_view value) {
  return channel_->Change(Request("HIT.SETNOTE", Request::Key{name}, value), once_.get()).status();
}

absl::StatusOr<std::vector<std::optional<std::string>>> Client::ReadNotes(
    std::span<const std::string> names) {
  return AskOfEach(*channel_, "HIT.NOTE", names, wire::AsTextOrNil);
}

absl::Status Client::SetNotes(std::span<const KeyValue> notes) {
  if (once_) return absl::InvalidArgumentError("Once takes a single write, not many notes");
  std::vector<Request> requests;
  requests.reserve(notes.size());
  for (const auto& [name, value] : notes)
    requests.emplace_back("HIT.SETNOTE", Request::Key{name}, value);
  absl::Status status = channel_->ExchangeMany(requests).status();
  if (status.ok() || absl::IsInvalidArgument(status)) return status;
  return absl::UnknownError(absl::StrCat("some notes may be stored: ", status.message()));
}

}  // namespace api
}  // namespace hitd
