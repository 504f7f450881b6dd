#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "storage/encoding/byte_buffer.h"
#include "storage/files/file_system.h"

namespace hitd {

// A file that is read mostly forward, a part at a time.
class ReadWindow {
 public:
  explicit ReadWindow(std::unique_ptr<ReadFile> file) : file_(std::move(file)) {}

  uint64_t size_bytes() const { return file_->size_bytes(); }

  // Empty if the file ends before them. Good until the next call.
  absl::StatusOr<std::string_view> BytesAt(uint64_t offset, size_t size_bytes);

 private:
  std::unique_ptr<ReadFile> file_;
  ByteBuffer bytes_;
  uint64_t offset_ = 0;
};

}  // namespace hitd
