#include "client/cli/transfer/row_spool.h"

#include <absl/container/flat_hash_map.h>
#include <xxhash.h>

#include <cstring>
#include <memory_resource>

namespace hitd {
namespace {

constexpr size_t kChunkBytes = size_t{16} << 10;

// A row is a Head, an Extra unless it is a plain counter, and its key, bytes and history.
struct Head {
  int64_t total;
  uint64_t line : 44;
  uint64_t key_size : 17;
  uint64_t holds : 2;
  uint64_t has_extra : 1;
};

struct Extra {
  int64_t expires_at_ms;
  uint32_t flags;
  uint32_t bytes_size;
  uint64_t history_size;
};

template <typename Fixed>
void Put(std::string& out, const Fixed& fixed) {
  out.append(reinterpret_cast<const char*>(&fixed), sizeof fixed);
}

std::string_view Take(std::string_view& in, size_t size) {
  const std::string_view taken = in.substr(0, size);
  in.remove_prefix(size);
  return taken;
}

template <typename Fixed>
Fixed Take(std::string_view& in) {
  Fixed fixed;
  std::memcpy(&fixed, Take(in, sizeof fixed).data(), sizeof fixed);
  return fixed;
}

void Encode(const Row& row, std::string& out) {
  const bool has_extra =
      row.expires_at_ms != 0 || row.flags != 0 || !row.bytes.empty() || !row.history.empty();
  Put(out, Head{row.total, row.line, row.key.size(), static_cast<uint64_t>(row.holds), has_extra});
  out += row.key;
  if (!has_extra) return;
  Put(out, Extra{row.expires_at_ms, row.flags, static_cast<uint32_t>(row.bytes.size()),
                 row.history.size()});
  out.append(row.bytes).append(row.history);
}

absl::Status DecodeEach(std::string_view in, RowSink sink) {
  while (!in.empty()) {
    const auto head = Take<Head>(in);
    Row row = {.key = Take(in, head.key_size),
               .holds = static_cast<Row::Holds>(head.holds),
               .total = head.total,
               .line = head.line};
    if (head.has_extra) {
      const auto extra = Take<Extra>(in);
      row.expires_at_ms = extra.expires_at_ms;
      row.flags = extra.flags;
      row.bytes = Take(in, extra.bytes_size);
      row.history = Take(in, extra.history_size);
    }
    if (absl::Status taken = sink(row); !taken.ok()) return taken;
  }
  return absl::OkStatus();
}

// Rows of distinct keys, which own their text.
class Group {
 public:
  absl::Status Add(Row row, RowSpool::Merge merge) {
    bool is_new = false;
    const auto place = places_.lazy_emplace(row.key, [&](const auto& construct) {
      is_new = true;
      row.key = Keep(row.key);
      construct(row.key, rows_.size());
    });
    if (!is_new) return merge(rows_[place->second], row);
    row.bytes = Keep(row.bytes);
    row.history = Keep(row.history);
    rows_.push_back(row);
    return absl::OkStatus();
  }

  // No key that was added so far will come again.
  void ForgetKeys() { places_.erase(places_.begin(), places_.end()); }

  void Clear() {
    rows_.clear();
    text_.release();
    text_bytes_ = 0;
  }

  std::span<Row> rows() { return rows_; }
  size_t size_bytes() const { return text_bytes_ + rows_.size() * sizeof(Row); }

 private:
  std::string_view Keep(std::string_view text) {
    if (text.empty()) return "";
    text_bytes_ += text.size();
    auto* copy = static_cast<char*>(text_.allocate(text.size(), 1));
    return {copy, text.copy(copy, text.size())};
  }

  std::pmr::monotonic_buffer_resource text_;
  size_t text_bytes_ = 0;
  std::vector<Row> rows_;
  absl::flat_hash_map<std::string_view, size_t> places_;
};

}  // namespace

uint64_t SpoolHash(std::string_view key) { return XXH3_64bits(key.data(), key.size()); }

absl::Status RowSpool::Add(const Row& row) {
  Bin& bin = bins_[SpoolHash(row.key) >> (64 - kBinBits)];
  const size_t before = bin.tail.size();
  Encode(row, bin.tail);
  bin.size_bytes += bin.tail.size() - before;
  ++size_;
  if (bin.tail.size() < kChunkBytes) return absl::OkStatus();
  if (!file_) {
    absl::StatusOr<File> file = File::Temporary();
    if (!file.ok()) return file.status();
    file_.emplace(*std::move(file));
  }
  if (absl::Status written = file_->Write(bin.tail); !written.ok()) return written;
  bin.chunks.push_back({file_bytes_, bin.tail.size()});
  file_bytes_ += bin.tail.size();
  bin.tail.clear();
  if (bin.tail.capacity() > 2 * kChunkBytes) bin.tail.shrink_to_fit();
  return absl::OkStatus();
}

absl::Status RowSpool::ForEachRow(const Bin& bin, RowSink sink) const {
  std::string bytes;
  for (const Chunk& chunk : bin.chunks) {
    bytes.resize(chunk.size_bytes);
    const absl::StatusOr<size_t> size = file_->ReadAt(chunk.offset, bytes);
    if (!size.ok()) return size.status();
    if (*size != bytes.size()) return absl::DataLossError("the temporary file has shrunk");
    if (absl::Status decoded = DecodeEach(bytes, sink); !decoded.ok()) return decoded;
  }
  return DecodeEach(bin.tail, sink);
}

absl::Status RowSpool::ForEachGroup(Merge merge, Visit visit) const {
  Group group;
  uint64_t passed = 0;
  for (const Bin& bin : bins_) {
    // A bin too large for memory is read once for each slice of its hashes.
    const uint64_t slices = bin.size_bytes / group_bytes_ + 1;
    for (uint64_t slice = 0; slice < slices; ++slice) {
      absl::Status status = ForEachRow(bin, [&](const Row& row) {
        if (slices > 1 && ((SpoolHash(row.key) << kBinBits) >> 32) * slices >> 32 != slice) {
          return absl::OkStatus();
        }
        ++passed;
        return group.Add(row, merge);
      });
      group.ForgetKeys();
      if (status.ok() && group.size_bytes() >= group_bytes_) {
        status = visit(group.rows(), passed);
        group.Clear();
      }
      if (!status.ok()) return status;
    }
  }
  return group.rows().empty() ? absl::OkStatus() : visit(group.rows(), passed);
}

}  // namespace hitd
