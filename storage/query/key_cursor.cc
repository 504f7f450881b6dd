#include "storage/query/key_cursor.h"

#include <algorithm>

#include "storage/table/prefetch.h"

namespace hitd {

KeyCursor::KeyCursor(const View& view, std::string_view first_name)
    : view_(view),
      rows_(view.reader().Rows(RowAfterPrefix(RowOf(view.range().space, view.range().prefix)))),
      unfolded_(view.Unfolded(first_name)) {
  const KeyRange& range = view.range();
  if (!view.was_flushed()) {
    rows_.Seek(RowOf(range.space, std::max<std::string_view>(range.prefix, first_name)));
  }
  Choose();
}

void KeyCursor::Choose() {
  is_unfolded_ =
      !unfolded_.empty() &&
      (!rows_.valid() || !BytesBefore(rows_.row().substr(1), unfolded_.front().entry->name()));
}

void KeyCursor::Next() {
  constexpr size_t kLookAhead = 8;
  if (!is_unfolded_ || (rows_.valid() && SameBytes(rows_.row().substr(1), name()))) rows_.Next();
  if (is_unfolded_) unfolded_ = unfolded_.subspan(1);
  if (unfolded_.size() > kLookAhead) PrefetchLine(unfolded_[kLookAhead].entry);
  Choose();
}

void KeyCursor::SkipTo(std::string_view name) {
  constexpr int kStepsPerSeek = 16;  // About what they cost.
  for (int step = 0; step < kStepsPerSeek; ++step, Next()) {
    if (done() || this->name() >= name) return;
  }
  if (rows_.valid()) rows_.Seek(RowOf(view_.range().space, name));
  unfolded_ = view_.Unfolded(name);
  Choose();
}

}  // namespace hitd
