#pragma once

// A run is cut into blocks, each one row of the totals. See docs/log-format.md.

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "storage/encoding/byte_buffer.h"
#include "storage/encoding/coding.h"

namespace hitd {

class BlockBuilder {
 public:
  std::string_view bytes() const { return bytes_.view(); }
  std::string_view last_name() const { return name_.view(); }

  // Names come in their order.
  void Add(std::string_view name, std::string_view series) {
    const size_t shared = std::ranges::mismatch(name, name_.view()).in1 - name.begin();
    name.remove_prefix(shared);
    char* out = bytes_.Room(3 * kMaxVarintBytes + name.size() + series.size());
    bytes_.EndAt(PutString(PutString(PutVarint(out, shared), name), series));
    name_.Truncate(shared);
    name_.Append(name);
  }

  void Restart() {
    bytes_.Truncate(0);
    name_.Truncate(0);
  }

 private:
  ByteBuffer bytes_;
  ByteBuffer name_;
};

// Borrows the block.
class BlockReader {
 public:
  void Start(std::string_view block) {
    in_ = Decoder(block);
    name_.Truncate(0);
  }

  // Moves to the next counter. Returns false at the end, and then ask ok().
  bool Next() {
    if (in_.done()) return false;
    const uint64_t shared = in_.Varint();
    const std::string_view rest = in_.String();
    series_ = in_.String();
    if (shared > name_.size()) in_.Fail();
    if (!in_.ok()) return false;
    name_.Truncate(shared);
    name_.Append(rest);
    return true;
  }

  bool ok() const { return in_.ok(); }
  std::string_view name() const { return name_.view(); }
  std::string_view series() const { return series_; }

 private:
  Decoder in_{{}};
  ByteBuffer name_;
  std::string_view series_;
};

}  // namespace hitd
