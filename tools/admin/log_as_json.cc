#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "client/cli/json.h"
#include "storage/log/record.h"
#include "tools/admin/log_printers.h"
#include "tools/admin/wording.h"

namespace hitd::admin {
namespace {

JsonField Text(const char* name, std::string_view text) { return {name, std::string(text)}; }

template <typename T>
JsonField Number(const char* name, T number) {
  return {name, static_cast<int64_t>(number)};
}

template <typename T>
JsonField Number(const char* name, const std::optional<T>& number) {
  return number ? Number(name, *number) : JsonField{name, nullptr};
}

void AddValue(const Value& value, JsonObject& object) {
  if (value.is_limit()) {
    object.push_back(Text("limit", DescribeLimit(value)));
    object.push_back(Number("event_bytes", value.bytes.size()));
  } else {
    object.push_back(value.kind == Kind::kCounter ? Number("total", value.total)
                                                  : Text("value", value.bytes));
  }
  const Attributes& attributes = value.attributes;
  if (attributes.expires_at_ms != 0) {
    object.push_back(Number("expires_at_ms", attributes.expires_at_ms));
  }
  if (attributes.version != 0) object.push_back(Number("version", attributes.version));
  if (attributes.flags != 0) object.push_back(Number("flags", attributes.flags));
}

JsonObject RecordAsJson(const Frame& frame, const Record& record) {
  JsonObject object{Text("type", ActionOf(record)), Number("sequence", frame.sequence)};
  const bool is_users = record.space < kDatabaseCount;
  if (is_users) object.push_back(Number("database", record.space));
  if (record.type == RecordType::kCensus) {
    object.push_back(Number("keys", record.census.keys));
    object.push_back(Number("expiring_keys", record.census.expiring_keys));
    object.push_back(Number("value_bytes", record.census.value_bytes));
  }
  if (!record.has_key()) return object;
  object.push_back(Text(is_users ? "key" : OwnKeyName(record.space), record.name));
  if (record.type == RecordType::kHistory) object.push_back(Number("buckets", BucketCount(record)));
  if (record.type == RecordType::kIncrement) object.push_back(Number("delta", record.delta));
  if (record.type == RecordType::kSplice) {
    object.push_back(Number("kept_from", record.kept.offset));
    object.push_back(Number("kept_bytes", record.kept.size_bytes));
  }
  if (record.value.exists()) AddValue(record.value, object);
  return object;
}

void Print(const JsonObject& object) { fmt::print("{}", JsonLine(object)); }

class JsonPrinter final : public LogVisitor {
 public:
  explicit JsonPrinter(DataFolder store) : store_(std::move(store)) {}

  void OnSegment(uint64_t number, uint64_t size_bytes) override {
    Print({Text("type", "segment"), Number("number", number),
           Text("path", store_.SegmentPath(number).string()), Number("size_bytes", size_bytes)});
  }

  absl::Status OnFrame(const Frame& frame) override {
    Print({Text("type", frame.is_end_marker() ? "seal" : "frame"),
           Number("sequence", frame.sequence), Number("time_ms", frame.time_ms),
           Number("offset", frame.offset), Number("size_bytes", frame.end_offset() - frame.offset),
           Number("synced_sequence", frame.synced_sequence)});
    Record record;
    for (Decoder in(frame.payload); !in.done() && GetRecord(in, record);) {
      Print(RecordAsJson(frame, record));
    }
    return absl::OkStatus();
  }

  void OnDamage(const absl::Status& damage) override {
    Print({Text("type", "damage"), Text("message", std::string(damage.message()))});
  }

  void OnGap(const LogGap& gap) override {
    Print({Text("type", "gap"), Number("first_sequence", gap.first_sequence),
           Number("last_sequence", gap.last_sequence), Number("after_ms", gap.after_ms),
           Number("before_ms", gap.before_ms)});
  }

  void OnTear(const LogPosition& end, uint64_t torn_bytes) override {
    Print({Text("type", "tear"), Number("offset", end.offset), Number("size_bytes", torn_bytes)});
  }

 private:
  DataFolder store_;
};

}  // namespace

std::unique_ptr<LogVisitor> MakeJsonPrinter(const DataFolder& store) {
  return std::make_unique<JsonPrinter>(store);
}

}  // namespace hitd::admin
