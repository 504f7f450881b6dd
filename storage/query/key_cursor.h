#pragma once

#include <span>
#include <string_view>

#include "storage/query/view.h"

namespace hitd {

// Steps through a view's keys in their order. Some have expired, and some are absent because the
// unfolded log deletes them.
class KeyCursor {
 public:
  KeyCursor(const View& view, std::string_view first_name);

  // Then ask status().
  bool done() const { return !is_unfolded_ && !rows_.valid(); }
  // Both are good until the cursor moves.
  std::string_view name() const {
    return is_unfolded_ ? unfolded_.front().entry->name() : rows_.row().substr(1);
  }
  Value value() { return is_unfolded_ ? unfolded_.front().entry->value() : rows_.value(); }

  void Next();
  // Moves on to the first key from `name` on.
  void SkipTo(std::string_view name);

  absl::Status status() const { return rows_.status(); }

 private:
  void Choose();

  const View& view_;
  RowCursor rows_;
  std::span<const SortedEntry> unfolded_;
  bool is_unfolded_ = false;
};

}  // namespace hitd
