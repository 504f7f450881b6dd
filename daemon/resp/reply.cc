#include "daemon/resp/reply.h"

#include <algorithm>
#include <string>

#include <absl/strings/ascii.h>

#include "storage/encoding/coding.h"

namespace hitd::daemon {

void Reply::Status(std::string_view text) { Line(Type::kStatus, '+', text); }

void Reply::Error(std::string_view message) {
  ++error_count_;
  // A line end would let a client's bytes pass for another reply.
  last_error_ = message;
  std::ranges::replace_if(
      last_error_, [](char c) { return absl::ascii_iscntrl(c); }, ' ');
  Line(Type::kError, '-', last_error_);
}

void Reply::String(std::string_view bytes) {
  overflowed_ |= out_.size() + bytes.size() > max_bytes_;
  if (overflowed_) return;
  const auto size = static_cast<int64_t>(bytes.size());
  if (format_ == Format::kStored) return Store(Type::kString, size, bytes);
  Head(Type::kString, '$', size);
  out_.EndAt(PutBytes(PutBytes(out_.Room(bytes.size() + 2), bytes), "\r\n"));
}

void Reply::Text(std::string_view text) {
  if (format_ != Format::kResp3) return String(text);
  const std::string_view kind = "txt:";
  Head(Type::kString, '=', static_cast<int64_t>(kind.size() + text.size()));
  for (const std::string_view part : {kind, text, std::string_view("\r\n")}) out_.Append(part);
}

void Reply::Nil() {
  if (format_ == Format::kStored) return Store(Type::kNil, 0);
  out_.Append(format_ == Format::kResp3 ? "_\r\n" : "$-1\r\n");
}

void Reply::NilArray() { format_ == Format::kResp2 ? out_.Append("*-1\r\n") : Nil(); }

void Reply::Decimal(std::string_view digits) {
  format_ == Format::kResp2 ? String(digits) : Line(Type::kDecimal, ',', digits);
}

void Reply::Map(size_t size) {
  if (format_ == Format::kResp2) return Array(size * 2);
  Head(Type::kMap, '%', static_cast<int64_t>(size));
}

void Reply::Line(Type type, char marker, std::string_view text) {
  if (format_ == Format::kStored) return Store(type, static_cast<int64_t>(text.size()), text);
  out_.EndAt(PutBytes(PutBytes(PutFixed(out_.Room(text.size() + 3), marker), text), "\r\n"));
}

void Reply::Store(Type type, int64_t number, std::string_view bytes) {
  char* out = out_.Room(1 + kMaxVarintBytes + bytes.size());
  out_.EndAt(PutBytes(PutSigned(PutFixed(out, type), number), bytes));
}

void Reply::Replay(std::string_view stored) {
  for (Decoder in(stored); !in.done();) {
    const auto type = in.Fixed<Type>();
    const int64_t number = in.Signed();
    switch (type) {
      case Type::kNil:
        Nil();
        break;
      case Type::kInteger:
        Integer(number);
        break;
      case Type::kString:
        String(in.Bytes(number));
        break;
      case Type::kStatus:
        Status(in.Bytes(number));
        break;
      case Type::kError:
        Error(in.Bytes(number));
        break;
      case Type::kDecimal:
        Decimal(in.Bytes(number));
        break;
      case Type::kArray:
        Array(number);
        break;
      case Type::kMap:
        Map(number);
        break;
    }
  }
}

}  // namespace hitd::daemon
