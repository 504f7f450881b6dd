#include "storage/history/cuts.h"

#include <algorithm>

#include "storage/history/block.h"
#include "storage/status_macros.h"

namespace hitd {
namespace {

class BlockCutter {
 public:
  // Returns whether the block changes. `cuts` are those that fall within it.
  bool Rewrite(RowCursor& rows, std::span<Cut* const> cuts, Minute base) {
    bool has_changed = false;
    rewritten_.Restart();
    auto next = cuts.begin();
    for (block_.Start(rows.bytes()); block_.Next();) {
      while (next != cuts.end() && (*next)->name < block_.name()) ++next;
      if (next == cuts.end() && !has_changed) return false;
      if (next == cuts.end() || (*next)->name != block_.name()) {
        rewritten_.Add(block_.name(), block_.series());
        continue;
      }
      series_.clear();
      if (!AppendSeries(block_.series(), base, series_)) rows.Reject();
      Cut& cut = **next;
      for (; !series_.empty() && series_.back().start >= cut.from; series_.pop_back()) {
        if (cut.from != kFirstMinute) cut.taken_back.push_back(series_.back().start);
        has_changed = true;
      }
      bytes_.Truncate(0);
      PutSeries(bytes_, series_, base);
      if (!series_.empty()) rewritten_.Add(block_.name(), bytes_.view());
    }
    if (!block_.ok()) rows.Reject();
    return has_changed && rows.valid();
  }

  std::string_view rewritten() const { return rewritten_.bytes(); }

 private:
  BlockReader block_;
  BlockBuilder rewritten_;
  Series series_;
  ByteBuffer bytes_;
};

}  // namespace

absl::Status ApplyCuts(const TotalsReader& reader, std::span<Cut* const> cuts, Run& run,
                       TotalsBatch& batch, absl::FunctionRef<absl::Status()> on_growth) {
  if (cuts.empty()) return absl::OkStatus();
  RowCursor rows = reader.Rows(RowAfterRun(run.id));
  BlockCutter cutter;
  while (!cuts.empty()) {
    rows.Seek(RowOfBlock(run.id, cuts.front()->name));
    if (!rows.valid()) break;
    const size_t count =
        std::ranges::upper_bound(cuts, LastNameOfBlock(rows.row()), {}, &Cut::name) - cuts.begin();
    if (cutter.Rewrite(rows, cuts.first(count), run.base)) {
      const std::string_view block = cutter.rewritten();
      block.empty() ? batch.Delete(rows.row()) : batch.Put(rows.row(), block);
      run.size_bytes = run.size_bytes + block.size() - rows.bytes().size();
      HITD_RETURN_IF_ERROR(on_growth());
    }
    cuts = cuts.subspan(count);
  }
  return rows.status();
}

}  // namespace hitd
