#include "client/library/reply.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <hiredis.h>

#include "client/library/numbers.h"

namespace hitd::wire {

bool Field::is_nil() const { return reply_->type == REDIS_REPLY_NIL; }
bool Field::is_integer() const { return reply_->type == REDIS_REPLY_INTEGER; }
bool Field::is_array() const { return reply_->type == REDIS_REPLY_ARRAY; }
bool Field::is_error() const { return reply_->type == REDIS_REPLY_ERROR; }

int64_t Field::Integer() const {
  Require(is_integer());
  return reply_->integer;
}

double Field::Float() const {
  double value = 0;
  Require(absl::SimpleAtod(Text(), &value));
  return value;
}

absl::int128 Field::Count() const {
  if (is_integer()) return reply_->integer;
  const std::optional<absl::int128> count = ParseWideCount(View());
  Require(count.has_value());
  return count.value_or(0);
}

std::string_view Field::View() const {
  Require(reply_->str != nullptr);
  return reply_->str == nullptr ? std::string_view() : std::string_view(reply_->str, reply_->len);
}

std::optional<std::string> Field::TextOrNil() const {
  if (is_nil()) return std::nullopt;
  return Text();
}

KeyContent Field::Content() const {
  if (is_nil()) return {};
  const std::optional<int64_t> total = is_integer() ? Integer() : ParsePlainInteger(View());
  if (total) return {.type = KeyContent::Type::kCounter, .total = *total};
  return {.type = KeyContent::Type::kBytes, .bytes = Text()};
}

size_t Field::size() const {
  Require(is_array());
  return reply_->elements;
}

Field Field::operator[](size_t index) const {
  static constexpr redisReply kMissing = {.type = REDIS_REPLY_NIL};
  const bool exists = index < size();
  Require(exists);
  return {exists ? *reply_->element[index] : kMissing, *malformed_};
}

ReplyValue AsValue(Field field) {
  using Type = ReplyValue::Type;
  if (field.is_nil()) return {};
  if (field.is_integer()) return {.type = Type::kInteger, .integer = field.Integer()};
  if (field.is_array()) return {.type = Type::kArray, .elements = field.Each(AsValue)};
  return {.type = field.is_error() ? Type::kError : Type::kText, .text = field.Text()};
}

bool IsRefusal(const absl::Status& status, std::string_view start) {
  return absl::IsFailedPrecondition(status) &&
         absl::StartsWith(status.message(), {start.data(), start.size()});
}

absl::Status UnexpectedReply() {
  return absl::UnknownError("unexpected kind of reply: is the server hitd, and of this version?");
}

}  // namespace hitd::wire
