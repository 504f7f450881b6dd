#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "storage/encoding/byte_buffer.h"

namespace hitd::daemon {

// Writes replies to the end of a buffer.
class Reply {
 public:
  // kStored belongs to no protocol: HIT.ONCE keeps a result in it, for Replay() to send later.
  enum class Format { kResp2, kResp3, kStored };

  // A string that would take the buffer past `max_bytes` is left out.
  Reply(ByteBuffer& out, Format format, size_t max_bytes = SIZE_MAX)
      : out_(out), format_(format), max_bytes_(max_bytes) {}

  Format format() const { return format_; }
  void set_format(Format format) { format_ = format; }
  uint64_t error_count() const { return error_count_; }
  const std::string& last_error() const { return last_error_; }
  // For a reply of many parts: once it is too large, this drops all of it from `offset` on.
  void Bound(size_t offset) {
    overflowed_ |= out_.size() > max_bytes_;
    if (overflowed_) out_.Truncate(offset);
  }
  size_t offset() const { return out_.size(); }
  // Whether a reply has been too large since the last call.
  bool TakeOverflow() { return std::exchange(overflowed_, false); }

  void Ok() { Status("OK"); }
  void Status(std::string_view text);
  // `message` starts with a code such as ERR. It may hold a client's bytes.
  void Error(std::string_view message);
  void Integer(int64_t number) { Head(Type::kInteger, ':', number); }
  void String(std::string_view bytes);
  // A string that a person reads, line by line.
  void Text(std::string_view text);
  void Decimal(std::string_view digits);
  void Nil();
  void NilArray();
  // The elements follow; for a map, a key and a value each.
  void Array(size_t size) { Head(Type::kArray, '*', static_cast<int64_t>(size)); }
  void Map(size_t size);

  void Replay(std::string_view stored);
  // What another Reply of the same format has written.
  void Splice(std::string_view replies) {
    overflowed_ |= out_.size() + replies.size() > max_bytes_;
    if (!overflowed_) out_.Append(replies);
  }

 private:
  // These numbers are stored.
  enum class Type : uint8_t { kNil, kInteger, kString, kStatus, kError, kArray, kMap, kDecimal };
  static constexpr size_t kMaxNumberBytes = 20;

  void Head(Type type, char marker, int64_t number) {
    if (format_ == Format::kStored) [[unlikely]] {
      return Store(type, number);
    }
    char* out = out_.Room(1 + kMaxNumberBytes + 2);
    *out++ = marker;
    out = std::to_chars(out, out + kMaxNumberBytes, number).ptr;
    *out++ = '\r';
    *out++ = '\n';
    out_.EndAt(out);
  }
  void Line(Type type, char marker, std::string_view text);
  void Store(Type type, int64_t number, std::string_view bytes = {});

  ByteBuffer& out_;
  Format format_;
  size_t max_bytes_;
  bool overflowed_ = false;
  uint64_t error_count_ = 0;
  std::string last_error_;
};

}  // namespace hitd::daemon
