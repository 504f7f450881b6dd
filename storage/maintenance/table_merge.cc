#include "storage/maintenance/table_merge.h"

#include <algorithm>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "storage/status_macros.h"

namespace hitd {
namespace {

// A file stays closed until the merge reaches its first row. Few overlap, so few are ever open.
struct Source {
  const std::string& row() const { return reader ? reader->current().row : first_row; }

  // By row. Then a closed file, which has to open before the row is settled, and then the newest.
  // RocksDB zeroes the sequences of its oldest rows; among those the later file is newer.
  auto rank() const {
    return std::tuple<const std::string&, bool, uint64_t, uint64_t>(
        row(), reader != nullptr, reader ? ~reader->current().sequence : 0, ~file->number);
  }

  const TableFile* file;
  std::string first_row;
  std::unique_ptr<TableReader> reader;
};

bool IsLater(const Source& a, const Source& b) { return a.rank() > b.rank(); }

absl::StatusOr<std::vector<Source>> FindSources(const DataFolder& folder,
                                                std::span<const TableFile> files,
                                                const OnLostRows& on_lost) {
  std::vector<Source> sources;
  for (const TableFile& file : files) {
    std::optional<TableReader> reader;
    bool has_rows = false;
    if (file.size_bytes) {
      HITD_ASSIGN_OR_RETURN(reader, TableReader::Open(folder, file));
      HITD_ASSIGN_OR_RETURN(has_rows, reader->Next([](const LostRows&) {}));
    }
    if (has_rows) {
      sources.push_back({&file, reader->current().row});
    } else {
      const auto offset = file.size_bytes ? std::optional<uint64_t>(0) : std::nullopt;
      on_lost({file.path, offset, file.first_row, file.last_row});
    }
  }
  return sources;
}

}  // namespace

absl::Status MergeTables(
    const DataFolder& folder, std::span<const TableFile> files,
    absl::FunctionRef<absl::Status(std::string_view row, std::string_view bytes)> visit,
    const OnLostRows& on_lost, const Progress& progress) {
  uint64_t done_bytes = 0;
  uint64_t total_bytes = 0;
  std::vector<TableReader::DeletedRange> deleted;
  for (const TableFile& file : files) {
    if (!file.size_bytes) continue;
    total_bytes += *file.size_bytes;
    HITD_ASSIGN_OR_RETURN(const auto ranges, TableReader::ReadDeletedRanges(folder, file));
    deleted.insert(deleted.end(), ranges.begin(), ranges.end());
  }

  HITD_ASSIGN_OR_RETURN(std::vector<Source> heap, FindSources(folder, files, on_lost));
  std::ranges::make_heap(heap, IsLater);
  std::string settled_row;
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, IsLater);
    Source& source = heap.back();
    if (source.reader == nullptr) {
      HITD_ASSIGN_OR_RETURN(TableReader reader, TableReader::Open(folder, *source.file));
      source.reader = std::make_unique<TableReader>(std::move(reader));
    } else if (const auto& newest = source.reader->current(); newest.row != settled_row) {
      settled_row = newest.row;
      const auto covers = [&](const auto& range) { return range.Covers(newest, *source.file); };
      if (newest.bytes && std::ranges::none_of(deleted, covers))
        HITD_RETURN_IF_ERROR(visit(newest.row, *newest.bytes));
    }

    const uint64_t offset = source.reader->offset();
    HITD_ASSIGN_OR_RETURN(const bool has_more, source.reader->Next(on_lost));
    if (const uint64_t read_bytes = source.reader->offset() - offset; read_bytes > 0) {
      progress("Salvaging the totals", done_bytes += read_bytes, total_bytes);
    }
    if (has_more) {
      std::ranges::push_heap(heap, IsLater);
    } else {
      heap.pop_back();
    }
  }
  return absl::OkStatus();
}

}  // namespace hitd
