#pragma once

#include <absl/numeric/int128.h>
#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "client/library/reply_tree.h"
#include "hitd/operations.h"

namespace hitd::wire {

// A part of a reply. Reading it as what it is not gives an empty value and marks the whole reply
// as malformed, so that a decoder needs no checks of its own.
class Field {
 public:
  Field(const redisReply& reply, bool& malformed) : reply_(&reply), malformed_(&malformed) {}

  bool is_nil() const;
  bool is_integer() const;
  bool is_array() const;
  bool is_error() const;

  int64_t Integer() const;
  bool Flag() const { return Integer() != 0; }
  double Float() const;
  absl::int128 Count() const;     // An integer, or a string of digits.
  std::string_view View() const;  // A string, a status or an error.
  std::string Text() const { return std::string(View()); }
  std::optional<std::string> TextOrNil() const;
  KeyContent Content() const;  // A value, or nil.

  size_t size() const;
  Field operator[](size_t index) const;

  template <typename Decoder>
  auto Each(Decoder decode) const {
    std::vector<std::invoke_result_t<Decoder, Field>> results;
    const size_t count = size();
    results.reserve(count);
    for (size_t i = 0; i < count; ++i) results.push_back(decode((*this)[i]));
    return results;
  }

  void Require(bool condition) const { *malformed_ |= !condition; }

 private:
  const redisReply* reply_;
  bool* malformed_;
};

inline int64_t AsInteger(Field field) { return field.Integer(); }
inline double AsFloat(Field field) { return field.Float(); }
inline bool AsFlag(Field field) { return field.Flag(); }
inline std::string AsText(Field field) { return field.Text(); }
inline std::optional<std::string> AsTextOrNil(Field field) { return field.TextOrNil(); }
inline bool IsNotNil(Field field) { return field.TextOrNil().has_value(); }
ReplyValue AsValue(Field field);
inline KeyContent AsContent(Field field) { return field.Content(); }

absl::Status UnexpectedReply();

// Whether it is an error reply that starts like this.
bool IsRefusal(const absl::Status& status, std::string_view start);

// An error among a transaction's replies comes back as a status.
template <typename Decoder>
absl::StatusOr<std::invoke_result_t<Decoder, Field>> DecodePart(Field part, Decoder decode) {
  if (part.is_error()) return absl::FailedPreconditionError(part.Text());
  return decode(part);
}

template <typename Decoder>
absl::StatusOr<std::invoke_result_t<Decoder, Field>> Decode(const absl::StatusOr<Reply>& reply,
                                                            Decoder decode) {
  if (!reply.ok()) return reply.status();
  bool malformed = false;
  auto result = decode(Field(**reply, malformed));
  if (malformed) return UnexpectedReply();
  return result;
}

// For a reply that is only a status, such as OK.
inline absl::Status Acknowledged(const absl::StatusOr<Reply>& reply) {
  return Decode(reply, AsText).status();
}

}  // namespace hitd::wire
