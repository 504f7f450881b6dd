#include "storage/files/read_window.h"

#include <algorithm>

#include "storage/status_macros.h"

namespace hitd {
namespace {

// Small enough to stay in the processor's cache between the read and the decoding.
constexpr size_t kReadAheadBytes = size_t{128} << 10;
// After a longer part, enough for the header of the next.
constexpr size_t kMinBeyondBytes = 64;

}  // namespace

absl::StatusOr<std::string_view> ReadWindow::BytesAt(uint64_t offset, size_t size_bytes) {
  if (offset > file_->size_bytes() || size_bytes > file_->size_bytes() - offset) {
    return std::string_view();
  }
  const uint64_t window_end = offset_ + bytes_.size();
  if (offset < offset_ || offset + size_bytes > window_end) {
    const bool overlaps = offset >= offset_ && offset < window_end;
    bytes_.RemovePrefix(overlaps ? offset - offset_ : bytes_.size());
    offset_ = offset;
    const size_t wanted = std::min<uint64_t>(
        std::max(size_bytes + kMinBeyondBytes, kReadAheadBytes), file_->size_bytes() - offset);
    const size_t missing = wanted - bytes_.size();
    char* end = bytes_.Room(missing);
    HITD_RETURN_IF_ERROR(file_->Read(offset + bytes_.size(), {end, missing}));
    bytes_.EndAt(end + missing);
  }
  return bytes_.view().substr(offset - offset_, size_bytes);
}

}  // namespace hitd
