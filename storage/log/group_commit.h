#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "storage/clock.h"
#include "storage/executor.h"
#include "storage/files/data_folder.h"
#include "storage/log/frame_builder.h"
#include "storage/log/segment_writer.h"
#include "storage/log/sync_stats.h"

namespace hitd {

// The writing end of the log. Changes gather in one open frame while the frame before it is being
// synced. Only the store's thread may call.
class GroupCommit {
 public:
  using RotationDone = std::function<void(const absl::StatusOr<uint64_t>& sealed_offset)>;

  // Without `sync_interval`, every frame is synced before it is acknowledged. `recovered` ends at
  // `end` and takes no frames: a rotation has to come first.
  GroupCommit(const DataFolder& folder, Executor& executor, const Clock& clock,
              std::optional<Duration> sync_interval, std::unique_ptr<SegmentWriter> recovered,
              const LogPosition& end);

  FrameBuilder& frame() { return frame_; }
  const FrameBuilder& frame() const { return frame_; }

  uint64_t open_sequence() const { return end_.sequence + 1; }
  uint64_t last_sequence() const { return end_.sequence + (frame_.empty() ? 0 : 1); }
  uint64_t synced_sequence() const { return synced_sequence_; }
  // Replies that depend on no later frame may leave.
  uint64_t acknowledged_sequence() const {
    return sync_interval_ ? written_sequence_ : synced_sequence_;
  }

  // After the last closed frame.
  const LogPosition& end() const { return end_; }
  uint64_t sync_count() const { return sync_stats_.time_us.count; }
  const SyncStats& sync_stats() const { return sync_stats_; }
  bool has_fresh_segment() const { return has_fresh_segment_; }
  bool rotating() const { return rotation_done_ != nullptr; }

  // A write or sync has failed, so what is on disk is unknown. Nothing is acknowledged any more,
  // and the process must exit.
  const absl::Status& failure() const { return failure_; }

  // How large the open frame may grow on the disk space that is reserved.
  uint64_t room_bytes() const;
  // Makes room_bytes() at least `frame_bytes`, while leaving `keep_free_bytes` of the disk free.
  absl::Status Reserve(uint64_t frame_bytes, uint64_t keep_free_bytes);

  // Syncs everything so far without waiting for the interval.
  void RequestSync() { requested_sequence_ = last_sequence(); }

  // Syncs the open frame, seals the segment and starts the next. Add no record until `done`. If
  // it reports an error, the segment stays in use.
  void Rotate(RotationDone done) { rotation_done_ = std::move(done); }

  // Whether Poll() would now sync the open frame on the calling thread.
  bool WouldSyncInPlace() const;

  // Starts whatever is due, and returns when to call again.
  Instant Poll();

 private:
  struct Job {
    std::optional<Frame> frame;
    uint64_t last_sequence = 0;
    uint64_t changes = 0;
    bool rotate = false;

    absl::Status failure;
    Duration elapsed{};
    absl::StatusOr<std::unique_ptr<SegmentWriter>> successor;
  };

  Frame CloseFrame();
  void StartJob();
  absl::Status RunJob();  // On any thread.
  void FinishJob();

  const DataFolder& folder_;
  Executor& executor_;
  const Clock& clock_;
  const std::optional<Duration> sync_interval_;

  std::unique_ptr<SegmentWriter> writer_;
  bool has_fresh_segment_ = false;
  LogPosition end_;
  uint64_t reserved_end_ = 0;

  FrameBuilder frame_;
  ByteBuffer closed_bytes_;
  uint64_t written_sequence_;
  uint64_t synced_sequence_;
  uint64_t requested_sequence_ = 0;
  Instant sync_due_ = kNever;

  Job job_;
  bool job_running_ = false;
  RotationDone rotation_done_;
  Duration last_sync_time_{};
  int quick_syncs_ = 0;            // In a row.
  uint64_t unsynced_changes_ = 0;  // In closed frames that no job has taken.
  SyncStats sync_stats_;
  absl::Status failure_;
};

}  // namespace hitd
