#pragma once

// The fault model.
//
// Power cut    It may come before any operation that changes the disk. Each sector written since
//              its file's last sync holds any of the contents that it has had since, whatever its
//              neighbours hold; one that never arrived reads as zeros. A sector is written whole,
//              and synced bytes never change. A file's size is anything from its synced to its
//              written size. Each change to a directory since its last sync is kept or undone,
//              whatever became of the others, and a rename is one change.
// Kill         The process stops at such an operation, and the cache stays. So the next process
//              reads what was never synced, and a later power cut can still take it.
// Short write  A write takes only some of its bytes.
// Failed sync  As on Linux: the dirty sectors are marked clean and stay readable, later syncs
//              succeed, and yet those sectors need never reach the disk unless they are written
//              again. A directory counts as one sector.
// Full disk    Something else takes all or most of the free space, and later gives it back. Room
//              that was reserved stays, and removing a file frees its room.
//
// Reads never fail, and nothing rots. After a cut or a kill the process runs on against a copy of
// the disk that is thrown away, so that it can be taken apart in the usual way.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "tests/simulation/disk/disk_image.h"
#include "tests/simulation/journal.h"
#include "tests/simulation/random.h"
#include "tests/simulation/timeline.h"

namespace hitd::simulation {

enum class Crash { kPowerCut, kKill };

// The syncs that a lying disk reports as done and leaves undone, to show that the checks notice.
enum class Sabotage { kNone, kFrameSync, kSealSync, kSegmentDirectorySync, kFoldSyncs };

// What befalls one process. Operations and syncs count from 1, so 0 means never.
struct FaultPlan {
  Crash crash = Crash::kPowerCut;
  uint64_t crash_at_operation = 0;
  uint64_t fail_at_sync = 0;
  uint64_t fill_at_operation = 0;
  uint64_t room_when_full_bytes = 0;
  Duration full_for{};
  bool short_writes = false;
};

// The calls that return an int give 0 or an errno.
class FakeDisk {
 public:
  struct Handle {
    NodeId node = 0;
    std::string path;
  };

  FakeDisk(Random& random, Journal& journal, const Timeline& timeline, size_t sector_bytes,
           Sabotage sabotage);

  // Between these two a process has the disk. It must have closed its files by the second.
  void BeginProcess(const FaultPlan& plan);
  void EndProcess();
  void CrashNow(Crash crash, std::string_view path = "");
  std::optional<Crash> crash() const { return crash_; }
  bool has_failed_a_sync() const { return has_failed_a_sync_; }
  bool has_been_full() const { return full_until_ != Instant(); }

  int Create(const std::string& path, Handle& file);  // In place of any that is there.
  int Open(const std::string& path, Handle& file) const;
  const std::string& Contents(const Handle& file) const;
  // Takes some of `bytes` off their front, or fails.
  int Write(const Handle& file, uint64_t offset, std::string_view& bytes);
  int Reserve(const Handle& file, uint64_t end_offset);
  // Of a file or a directory. `undone_by` is the sabotage that this sync falls under.
  int Sync(const Handle& handle, Sabotage undone_by);

  int MakeDirectory(const std::string& path);
  const DirectoryImage::Entries* List(const std::string& path) const;  // Null if there is none.
  int Remove(const std::string& path);
  int Rename(const std::string& from, const std::string& to);  // Within one directory.
  uint64_t free_bytes() const;

 private:
  void BeginOperation(std::string_view what, std::string_view path);
  DirectoryImage* ParentOf(std::string_view path);
  uint64_t WholeSectors(uint64_t size_bytes) const;
  void Allocate(FileImage& file, uint64_t end_offset);

  Random& random_;
  Journal& journal_;
  const Timeline& timeline_;
  const size_t sector_bytes_;
  const Sabotage sabotage_;

  DiskImage image_;
  std::optional<Crash> crash_;
  DiskImage survivor_;  // What the crash left.

  FaultPlan plan_;
  uint64_t operation_count_ = 0;
  uint64_t sync_count_ = 0;
  bool has_failed_a_sync_ = false;
  Instant full_until_;
  uint64_t room_bytes_ = 0;  // While it is full.
};

}  // namespace hitd::simulation
