// Reading a store in bulk: an export, or the feed of changes.

#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hitd/history.h"
#include "hitd/operations.h"

namespace hitd::wire {
class PageStream;
}  // namespace hitd::wire

namespace hitd {
inline namespace api {

// A key with all that belongs to it, as it is exported and imported.
struct KeyRow {
  std::string key;
  KeyContent content;         // kNothing is a deleted counter that still has history. Never kLimit.
  int64_t expires_at_ms = 0;  // 0 means never.
  uint32_t flags = 0;         // memcached's.
  std::vector<BucketCount> history;

  bool operator==(const KeyRow&) const = default;
};

struct ChangedCounter {
  std::string key;
  std::optional<int64_t> total;  // Nothing if the key is now deleted, expired or no counter.
  int64_t expires_at_ms = 0;
  // Whether `history` is all of the key's, so that other buckets are gone. Otherwise it has the
  // buckets that changed. Either way its counts are absolute.
  bool is_whole = false;
  std::vector<BucketCount> history;

  bool operator==(const ChangedCounter&) const = default;
};

// The rows of one snapshot. The daemon prepares the next page while the caller works on this one.
// It shares its Client's connection, and so its thread. Other calls may come between pages, but a
// lost connection (kUnavailable) or the Client's next export (kAborted) ends it.
template <typename Row>
class RowPages {
 public:
  explicit RowPages(std::shared_ptr<wire::PageStream> stream) : stream_(std::move(stream)) {}

  // About 1 MiB of rows, in key order. Empty at the end. A failure repeats if asked again.
  absl::StatusOr<std::vector<Row>> Next();

 private:
  std::shared_ptr<wire::PageStream> stream_;
};

struct ExportOptions {
  bool history = false;
};

struct ExportSnapshot {
  std::string store_id;
  int64_t version = 0;
  int64_t keys_in_database = 0;  // With or without the prefix: an upper bound, for progress.
  RowPages<KeyRow> pages;
};

struct ChangeSnapshot {
  std::string store_id;
  int64_t version = 0;   // Durable. Pass it as `since` the next time.
  bool is_full = false;  // The rows are every counter, and keys that are not listed are gone.
  RowPages<ChangedCounter> pages;
};

}  // namespace api
}  // namespace hitd
