#include "storage/log/group_commit.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include <fmt/format.h>

#include "storage/status_macros.h"

namespace hitd {
namespace {

// Kept back for the census records that end a frame, and for the end marker.
constexpr uint64_t kSlackBytes = 1024;
constexpr uint64_t kMinReserveBytes = uint64_t{256} << 10;
constexpr uint64_t kMaxReserveBytes = uint64_t{16} << 20;

// Handing a sync to a thread costs about as much as a quick sync takes. So small frames are
// synced in place, for as long as the disk has lately been quick.
constexpr Duration kQuickSync = std::chrono::milliseconds(1);
constexpr int kQuickSyncsNeeded = 8;
constexpr size_t kMaxInPlaceBytes = size_t{128} << 10;
// With more, the next frame takes long enough to build that it pays to sync meanwhile.
constexpr size_t kMaxInPlaceChanges = 2000;

}  // namespace

GroupCommit::GroupCommit(const DataFolder& folder, Executor& executor, const Clock& clock,
                         std::optional<Duration> sync_interval,
                         std::unique_ptr<SegmentWriter> recovered, const LogPosition& end)
    : folder_(folder),
      executor_(executor),
      clock_(clock),
      sync_interval_(sync_interval),
      writer_(std::move(recovered)),
      end_(end),
      written_sequence_(end.sequence),
      synced_sequence_(end.sequence) {}

uint64_t GroupCommit::room_bytes() const {
  return reserved_end_ - std::min(reserved_end_, end_.offset + kSlackBytes);
}

absl::Status GroupCommit::Reserve(uint64_t frame_bytes, uint64_t keep_free_bytes) {
  assert(has_fresh_segment_ && !rotating());
  if (frame_bytes <= room_bytes()) return absl::OkStatus();
  const uint64_t needed = end_.offset + frame_bytes + kSlackBytes - reserved_end_;
  const uint64_t bytes = needed + std::clamp(end_.offset / 4, kMinReserveBytes, kMaxReserveBytes);
  HITD_ASSIGN_OR_RETURN(const uint64_t free_bytes, folder_.files().FreeBytes(folder_.log_dir()));
  if (free_bytes < bytes + keep_free_bytes) {
    return absl::ResourceExhaustedError(
        fmt::format("No space left on the disk of {} ({} KiB are free, and writing needs {} KiB)",
                    folder_.root().string(), free_bytes >> 10, (bytes + keep_free_bytes) >> 10));
  }
  HITD_RETURN_IF_ERROR(writer_->Reserve(reserved_end_, bytes));
  reserved_end_ += bytes;
  return absl::OkStatus();
}

Instant GroupCommit::Poll() {
  if (!failure_.ok()) return kNever;
  if (sync_interval_ && !frame_.empty() && !rotating()) {
    failure_ = writer_->Append(CloseFrame(), closed_bytes_);
    if (!failure_.ok()) return kNever;
    written_sequence_ = end_.sequence;
    // The sync has to end within the interval, and so starts a little before.
    if (sync_due_ == kNever) sync_due_ = clock_.Now() + *sync_interval_ * 9 / 10 - last_sync_time_;
  }
  if (job_running_) return kNever;
  if (rotating() || !frame_.empty() || requested_sequence_ > synced_sequence_ ||
      (sync_due_ != kNever && sync_due_ <= clock_.Now())) {
    StartJob();
  }
  return sync_due_;
}

Frame GroupCommit::CloseFrame() {
  assert(frame_.size_bytes() + Frame::kHeaderBytes <= reserved_end_ - end_.offset);
  unsynced_changes_ += frame_.change_count();
  frame_.TakeInto(closed_bytes_);
  end_.offset += closed_bytes_.size();
  return {
      .sequence = ++end_.sequence, .synced_sequence = synced_sequence_, .time_ms = clock_.UnixMs()};
}

bool GroupCommit::WouldSyncInPlace() const {
  return !sync_interval_ && !job_running_ && !rotating() && quick_syncs_ >= kQuickSyncsNeeded &&
         !frame_.empty() && frame_.size_bytes() <= kMaxInPlaceBytes &&
         frame_.change_count() <= kMaxInPlaceChanges;
}

void GroupCommit::StartJob() {
  const bool in_place = WouldSyncInPlace();
  job_.frame = frame_.empty() ? std::nullopt : std::optional(CloseFrame());
  job_.last_sequence = end_.sequence;
  job_.changes = std::exchange(unsynced_changes_, 0);
  job_.rotate = rotating();
  job_running_ = true;
  sync_due_ = kNever;
  if (in_place) {
    job_.failure = RunJob();
    FinishJob();
    return;
  }
  executor_.Submit(
      Executor::Lane::kLog, [this] { job_.failure = RunJob(); }, [this] { FinishJob(); });
}

absl::Status GroupCommit::RunJob() {
  const Instant start = clock_.Now();
  if (job_.frame) HITD_RETURN_IF_ERROR(writer_->Append(*job_.frame, closed_bytes_));
  HITD_RETURN_IF_ERROR(writer_->Sync());
  job_.elapsed = clock_.Now() - start;
  if (!job_.rotate) return absl::OkStatus();

  job_.successor = writer_->CreateSuccessor(folder_);
  return job_.successor.ok() ? writer_->Seal(job_.last_sequence, clock_.UnixMs())
                             : absl::OkStatus();
}

void GroupCommit::FinishJob() {
  job_running_ = false;
  failure_.Update(job_.failure);
  if (!failure_.ok()) return;
  synced_sequence_ = job_.last_sequence;
  written_sequence_ = std::max(written_sequence_, synced_sequence_);
  sync_stats_.time_us.Add(std::chrono::ceil<std::chrono::microseconds>(job_.elapsed).count());
  if (job_.changes > 0) sync_stats_.changes.Add(job_.changes);
  last_sync_time_ = job_.elapsed;
  quick_syncs_ = job_.elapsed < kQuickSync ? std::min(quick_syncs_ + 1, kQuickSyncsNeeded) : 0;
  if (!job_.rotate) return;

  const RotationDone done = std::exchange(rotation_done_, nullptr);
  if (!job_.successor.ok()) return done(job_.successor.status());
  writer_ = std::move(*job_.successor);
  has_fresh_segment_ = true;
  reserved_end_ = 0;
  done(std::exchange(end_, LogPosition::StartOf(end_.segment + 1, end_.sequence)).offset);
}

}  // namespace hitd
