// Writes frames with true checksums around arbitrary payloads, damages the file, and reads it back.
// The reader must stop cleanly, and never pass a frame that was not written.

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

#include "storage/encoding/coding.h"
#include "storage/fold/replay.h"
#include "storage/fold/sorted_entries.h"
#include "storage/log/log_check.h"
#include "tests/storage/scratch_store.h"

namespace hitd {
namespace {

constexpr SegmentHeader kHeader{.number = 1};
constexpr LogPosition kStart{1, SegmentHeader::kBytes, 0};

void Require(bool holds) {
  if (!holds) std::abort();
}

// Returns the file, and the position after each frame.
std::string WriteFrames(Decoder& in, std::vector<LogPosition>& ends) {
  const auto header = kHeader.Encode();
  std::string file(header.begin(), header.end());
  for (std::string_view payload; !(payload = in.String()).empty();) {
    const uint64_t sequence = ends.back().sequence + 1;
    const Frame frame{file.size(), sequence, in.Varint() % sequence, 0, payload};
    file.append(Frame::kHeaderBytes, '\0').append(payload);
    frame.EncodeHeader(kHeader.Salt(), file.data() + frame.offset);
    ends.push_back(ends.back().After(frame));
  }
  return file;
}

// Never closed: at exit, RocksDB's own statics may be gone first.
const Totals& EmptyTotals(const DataFolder& folder) {
  static const Totals* const kTotals = [&] {
    auto* totals = new Totals(folder, size_t{1} << 20);
    Require(folder.files().MakeDirectory(folder.totals_dir()).ok() && totals->Create().ok());
    return totals;
  }();
  return *kTotals;
}

void Fuzz(std::string_view input) {
  static const ScratchFolder kScratch;
  const DataFolder& folder = kScratch.folder;
  Require(folder.files().MakeDirectory(folder.log_dir()).ok());

  Decoder in(input);
  const uint64_t cut_bytes = in.Varint();
  const uint64_t damage_at = in.Varint();
  const std::string_view damage = in.String();
  std::vector<LogPosition> ends{kStart};
  const std::string written = WriteFrames(in, ends);
  std::string file = written.substr(0, written.size() - cut_bytes % written.size());
  file.replace(damage_at % (file.size() + 1), damage.size(), damage);
  std::ofstream(folder.SegmentPath(1), std::ios::binary) << file;

  const absl::StatusOr<LogExtent> extent = CheckLog(folder, kHeader.store_id, kStart);
  if (!extent.ok()) return Require(absl::IsDataLoss(extent.status()) && !file.starts_with(written));
  std::erase_if(ends, [&](const LogPosition& end) {
    return !file.starts_with(std::string_view(written).substr(0, end.offset));
  });
  Require(!ends.empty() && extent->end == ends.back());

  MemoryTable changes(size_t{32} << 10);
  Deltas history({});
  TotalsState state{kHeader.store_id, kStart};
  const absl::Status replayed =
      Replay(folder, EmptyTotals(folder), extent->end, SIZE_MAX, {changes, &history}, state);
  Require(replayed.ok() ? state.position == extent->end : absl::IsDataLoss(replayed));
  HistoryChange change;
  changes.ForEach([&](const Entry& entry) {
    if (entry.space == kHistoryDatabase) history.Read(entry, change);
  });
  Require(SortEntries(changes).size() == changes.size());
}

}  // namespace
}  // namespace hitd

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  hitd::Fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
