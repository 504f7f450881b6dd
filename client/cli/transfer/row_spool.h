#pragma once

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/cli/transfer/file.h"
#include "client/cli/transfer/row.h"

namespace hitd {

// The same on every run and host, since a resumed import relies on the order that it gives.
uint64_t SpoolHash(std::string_view key);

// Keeps an import's rows in a temporary file, so that all can be checked before any is applied. It
// files them by the hash of their keys, which brings repeats together in bounded memory.
class RowSpool {
 public:
  // Says what a later row of the same key does to the first, whose text it must leave alone.
  using Merge = absl::FunctionRef<absl::Status(Row& first, const Row& repeat)>;
  using Visit = absl::FunctionRef<absl::Status(std::span<Row> rows, uint64_t rows_passed)>;

  // About as much as is held in memory at once.
  explicit RowSpool(size_t group_bytes = size_t{4} << 20) : group_bytes_(group_bytes) {}

  absl::Status Add(const Row& row);

  // Visits each key once, in groups. A later group has only higher hashes.
  absl::Status ForEachGroup(Merge merge, Visit visit) const;

  uint64_t size() const { return size_; }

 private:
  static constexpr int kBinBits = 8;

  struct Chunk {
    uint64_t offset;
    size_t size_bytes;
  };
  struct Bin {
    std::vector<Chunk> chunks;
    std::string tail;  // Not in the file yet.
    uint64_t size_bytes = 0;
  };

  absl::Status ForEachRow(const Bin& bin, RowSink sink) const;

  const size_t group_bytes_;
  std::array<Bin, size_t{1} << kBinBits> bins_;
  std::optional<File> file_;
  uint64_t file_bytes_ = 0;
  uint64_t size_ = 0;
};

}  // namespace hitd
