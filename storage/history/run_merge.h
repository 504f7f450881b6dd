#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "storage/history/block.h"
#include "storage/history/catalog.h"
#include "storage/totals/totals_reader.h"

namespace hitd {

// Reads several runs as one, counter by counter. It must not outlive the reader.
class RunMerge {
 public:
  RunMerge(const TotalsReader& reader, std::span<const Run> runs, std::string_view first_name);

  // Then ask status().
  bool done() const { return heap_.empty(); }
  // Good until the merge moves.
  std::string_view name() const { return heap_.front()->block.name(); }

  // Calls visit(run, bucket) for each of this counter's buckets, and moves to the next counter.
  // `name` is a copy of name().
  template <typename Visit>
  void Take(std::string_view name, Visit visit) {
    do {
      Cursor& cursor = *heap_.front();
      const auto visit_one = [&](const Bucket& bucket) { visit(cursor.run, bucket); };
      const bool is_sound = VisitSeries(cursor.block.series(), cursor.run.base, visit_one);
      if (!is_sound) cursor.rows.Reject();
      Settle(is_sound && cursor.Next());
    } while (!done() && SameBytes(this->name(), name));
  }

  // Moves on to the first counter from `name` on.
  void SkipTo(std::string_view name);

  absl::Status status() const;

 private:
  struct Cursor {
    bool Next() { return block.Next() || NextBlock(); }
    bool NextBlock();
    bool SkipTo(std::string_view name);

    Run run;
    RowCursor rows;
    BlockReader block;
  };

  // After the first cursor has moved.
  void Settle(bool has_more);

  std::vector<Cursor> cursors_;
  std::vector<Cursor*> heap_;
};

}  // namespace hitd
