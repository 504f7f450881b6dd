#include <string>
#include <utility>

#include <fmt/format.h>

#include "client/terminal/quantities.h"
#include "client/terminal/text.h"
#include "storage/log/record.h"
#include "tools/admin/log_printers.h"
#include "tools/admin/wording.h"

namespace hitd::admin {
namespace {

std::string DescribeValue(const Value& value) {
  std::string text = value.kind == Kind::kCounter ? fmt::to_string(value.total)
                     : value.is_limit()           ? fmt::format("{} bytes of a {} limit's events",
                                                                value.bytes.size(), DescribeLimit(value))
                                                  : Quoted(value.bytes);
  const Attributes& attributes = value.attributes;
  if (attributes.expires_at_ms != 0) text += "  expires " + FormatTime(attributes.expires_at_ms);
  if (attributes.version != 0) text += fmt::format("  version {}", attributes.version);
  if (attributes.flags != 0) text += fmt::format("  flags {}", attributes.flags);
  return text;
}

std::string DescribeChange(const Record& record) {
  std::string space = record.space < kDatabaseCount ? fmt::format("db{}", record.space)
                                                    : fmt::format("{}s", OwnKeyName(record.space));
  if (record.type == RecordType::kFlush) return space;
  if (record.type == RecordType::kCensus) {
    return fmt::format("{} keys={} expiring_keys={} value_bytes={}", space, record.census.keys,
                       record.census.expiring_keys, record.census.value_bytes);
  }
  std::string text = DescribeKey(record.space, record.name);
  if (record.type == RecordType::kHistory)
    text += fmt::format(" ({} buckets)", BucketCount(record));
  if (!record.value.exists()) return text;
  if (record.type == RecordType::kSplice) {
    return fmt::format("{} keeps {} bytes from {} on, then {}", text, record.kept.size_bytes,
                       record.kept.offset, DescribeValue(record.value));
  }
  if (record.type == RecordType::kIncrement) text += fmt::format(" {:+}", record.delta);
  return text + " = " + DescribeValue(record.value);
}

std::string DescribeRecord(const Record& record) {
  return fmt::format("{:8}{}", ActionOf(record), DescribeChange(record));
}

class TextPrinter final : public LogVisitor {
 public:
  explicit TextPrinter(DataFolder store) : store_(std::move(store)) {}

  void OnSegment(uint64_t number, uint64_t size_bytes) override {
    fmt::print("segment {}  {}  {}\n", number, Printable(store_.SegmentPath(number).string()),
               FormatBytes(size_bytes));
  }

  absl::Status OnFrame(const Frame& frame) override {
    fmt::print("  {}  {}  offset {}\n",
               frame.is_end_marker() ? "sealed" : fmt::format("frame {}", frame.sequence),
               FormatTime(frame.time_ms), frame.offset);
    Record record;
    for (Decoder in(frame.payload); !in.done() && GetRecord(in, record);) {
      fmt::print("    {}\n", DescribeRecord(record));
    }
    return absl::OkStatus();
  }

  void OnDamage(const absl::Status& damage) override {
    fmt::print("  damage: {}\n", Printable(std::string(damage.message())));
  }

  void OnGap(const LogGap& gap) override { fmt::print("  gap: {}\n", DescribeGap(gap)); }

  void OnTear(const LogPosition& end, uint64_t torn_bytes) override {
    fmt::print("  torn tail: {} bytes at offset {}, from a crash or a write under way\n",
               torn_bytes, end.offset);
  }

 private:
  DataFolder store_;
};

}  // namespace

std::unique_ptr<LogVisitor> MakeTextPrinter(const DataFolder& store) {
  return std::make_unique<TextPrinter>(store);
}

}  // namespace hitd::admin
