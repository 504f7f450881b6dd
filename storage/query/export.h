#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "storage/query/view.h"

namespace hitd {

struct ExportedRow {
  std::string_view name;
  Value value;           // Absent if it is deleted, has expired, or is of a kind that is left out.
  bool is_whole = true;  // Or else `history` has only the buckets that changed, zeros included.
  PerUnit<Series> history;  // What is past retention is left out.
};

// Reads one view out a page at a time. One thread at a time may call.
class Export {
 public:
  enum class Content {
    kValues,  // Limits are left out.
    kValuesAndHistory,
    kCounters,  // With their history.
    kChanges,   // The same, from the feed, which knows nothing of the unfolded log.
  };

  // `since` is for kChanges. It holds `ticket` for as long as the view.
  Export(View view, Content content, int64_t now_ms, uint64_t since,
         std::shared_ptr<const void> ticket);

  const TotalsState& state() const { return state_; }
  Content content() const { return content_; }
  uint64_t version() const { return state_.history.VersionAt(state_.position.sequence); }

  // Visits the next rows, until `visit` says that the page is full. At the end there are none, and
  // the view is let go.
  using Visit = absl::FunctionRef<bool(const ExportedRow&)>;
  absl::Status ReadPage(Visit visit);

 private:
  class Page;

  Content content_;
  TotalsState state_;
  std::optional<View> view_;
  int64_t now_ms_;
  uint64_t since_;
  std::shared_ptr<const void> ticket_;
  std::string next_name_;
};

}  // namespace hitd
