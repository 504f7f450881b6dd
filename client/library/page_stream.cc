#include "client/library/page_stream.h"

#include <absl/strings/str_cat.h>

#include <utility>

namespace hitd::wire {
namespace {

// While one page is being read here, the daemon makes the other.
constexpr size_t kPagesAhead = 2;

}  // namespace

PageStream::PageStream(std::shared_ptr<Channel> channel)
    : channel_(std::move(channel)),
      generation_(channel_->connection().generation()),
      export_(channel_->BeginExport()) {}

absl::StatusOr<Reply> PageStream::Next() {
  if (export_ != channel_->current_export()) {
    return absl::AbortedError("a later export on the same client has replaced this one");
  }
  AskAhead();
  absl::StatusOr<Reply> page = absl::UnknownError("the connection was closed");
  if (!asked_.empty()) {
    page = channel_->Collect(*asked_.front());
    asked_.pop_front();
  }
  if (!absl::IsUnknown(page.status())) return page;
  return absl::UnavailableError(absl::StrCat("the export broke off: ", page.status().message()));
}

// Never on a new connection, which would know nothing of the export.
void PageStream::AskAhead() {
  Connection& connection = channel_->connection();
  while (asked_.size() < kPagesAhead && connection.generation() == generation_ &&
         connection.IsOpen()) {
    asked_.push_back(connection.Post(Request("HIT.NEXT").Encode(), 1, channel_->timeout()).front());
  }
}

}  // namespace hitd::wire
