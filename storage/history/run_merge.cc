#include "storage/history/run_merge.h"

#include <algorithm>

#include "storage/status_macros.h"

namespace hitd {

RunMerge::RunMerge(const TotalsReader& reader, std::span<const Run> runs,
                   std::string_view first_name) {
  cursors_.reserve(runs.size());
  for (const Run& run : runs) {
    cursors_.push_back({run, reader.Rows(RowAfterRun(run.id))});
    if (cursors_.back().SkipTo(first_name)) heap_.push_back(&cursors_.back());
  }
  std::ranges::sort(heap_, {}, [](const Cursor* cursor) { return cursor->block.name(); });
}

bool RunMerge::Cursor::NextBlock() {
  while (block.ok()) {
    rows.Next();
    if (!rows.valid()) return false;
    block.Start(rows.bytes());
    if (block.Next()) return true;
  }
  rows.Reject();
  return false;
}

bool RunMerge::Cursor::SkipTo(std::string_view name) {
  if (!rows.valid() || LastNameOfBlock(rows.row()) < name) {
    rows.Seek(RowOfBlock(run.id, name));
    if (!rows.valid()) return false;
    block.Start(rows.bytes());
    if (!Next()) return false;
  }
  while (block.name() < name) {
    if (!Next()) return false;
  }
  return true;
}

void RunMerge::SkipTo(std::string_view name) {
  while (!done() && this->name() < name) Settle(heap_.front()->SkipTo(name));
}

void RunMerge::Settle(bool has_more) {
  Cursor* moved = has_more ? heap_.front() : heap_.back();
  if (!has_more) heap_.pop_back();
  if (heap_.empty()) return;
  const std::string_view name = moved->block.name();
  size_t hole = 0;
  for (size_t child = 1; child < heap_.size(); child = 2 * hole + 1) {
    if (child + 1 < heap_.size() &&
        BytesBefore(heap_[child + 1]->block.name(), heap_[child]->block.name())) {
      ++child;
    }
    if (!BytesBefore(heap_[child]->block.name(), name)) break;
    heap_[hole] = heap_[child];
    hole = child;
  }
  heap_[hole] = moved;
}

absl::Status RunMerge::status() const {
  for (const Cursor& cursor : cursors_) HITD_RETURN_IF_ERROR(cursor.rows.status());
  return absl::OkStatus();
}

}  // namespace hitd
