#include <array>
#include <limits>
#include <map>
#include <random>
#include <string>

#include <absl/strings/escaping.h>
#include <gtest/gtest.h>

#include "storage/log/frame_builder.h"

namespace hitd {
namespace {

std::string Hex(std::string_view bytes) {
  return absl::BytesToHexString({bytes.data(), bytes.size()});
}

// The example in docs/log-format.md. If this fails, stored data no longer opens.
TEST(LogFormat, IsAsDocumented) {
  const SegmentHeader header{.store_id = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
                             .number = 2};
  const auto header_bytes = header.Encode();
  EXPECT_EQ(
      Hex({header_bytes.data(), header_bytes.size()}),
      "686974642d6c6f6701000000000102030405060708090a0b0c0d0e0f0200000000000000d1ef6f07e432ba68");

  FrameBuilder builder;
  builder.AddIncrement(Key(0, "visits"), Value::Counter(300), 1, false);
  builder.AddSet(Key(0, "old"), {});
  builder.AddSet(Key(kWriterSpace, "w"),
                 Value::Bytes("\x01\xd8\x04", {.expires_at_ms = 1000, .version = 7}));
  builder.AddCensus(0, {.keys = 1});
  ByteBuffer bytes;
  builder.TakeInto(bytes);
  const Frame frame{SegmentHeader::kBytes, 9, 8, 1'800'000'000'000,
                    bytes.view().substr(Frame::kHeaderBytes)};
  frame.EncodeHeader(header.Salt(), bytes.data());
  EXPECT_EQ(Hex(bytes.view().substr(0, Frame::kHeaderBytes)),
            "220000000900000000000000080000000000000000505c18a3010000149482557b811036ee28e77e");
  EXPECT_EQ(Hex(frame.payload),
            "200676697369747301d80402"
            "00036f6c6400"
            "10017782d00f07000301d804"
            "40010000");
}

TEST(LogFormat, AFrameIsValidInOnePlaceOnly) {
  std::string bytes = std::string(Frame::kHeaderBytes, '\0') + "payload";
  Frame{.offset = 100, .payload = "payload"}.EncodeHeader(1, bytes.data());
  const auto is_valid = [&](uint64_t salt, uint64_t offset) {
    return Frame::DecodePayloadSize(salt, offset, bytes) && Frame::Decode(salt, offset, bytes);
  };
  EXPECT_TRUE(is_valid(1, 100));
  EXPECT_FALSE(is_valid(1, 101));
  EXPECT_FALSE(is_valid(2, 100));
  for (char& byte : bytes) {
    byte ^= 1;
    EXPECT_FALSE(is_valid(1, 100));
    byte ^= 1;
  }
}

struct Outcome {
  bool operator==(const Outcome&) const = default;
  int64_t total = 0;
  __int128_t deltas = 0;
};
using Outcomes = std::map<std::pair<Space, std::string>, Outcome>;

Outcomes Read(FrameBuilder& builder) {
  ByteBuffer bytes;
  builder.TakeInto(bytes);
  Outcomes outcomes;
  Record record;
  for (Decoder in(bytes.view().substr(Frame::kHeaderBytes)); !in.done();) {
    EXPECT_TRUE(GetRecord(in, record));
    Outcome& outcome = outcomes[{record.space, std::string(record.name)}];
    outcome = {record.value.total, outcome.deltas + record.delta};
  }
  return outcomes;
}

TEST(FrameBuilder, SharedRecordsKeepEachKeysLastTotalAndItsDeltas) {
  constexpr int64_t kHuge = std::numeric_limits<int64_t>::max();
  std::mt19937 random(1);
  FrameBuilder builder;
  for (int frame = 0; frame < 50; ++frame) {
    Outcomes expected;
    const size_t name_count = 1 + random() % (frame % 2 == 0 ? 5 : 3000);
    for (int step = 0; step < 5000; ++step) {
      const std::string name = std::to_string(random() % name_count);
      const Key key(random() % 2, name);
      const bool repeated = expected.contains({key.space, name});
      Outcome& outcome = expected[{key.space, name}];
      outcome.total = static_cast<int64_t>(random() % 200);
      if (random() % 10 == 0) {
        builder.AddSet(key, Value::Counter(outcome.total));
        continue;
      }
      const int64_t delta = std::array<int64_t, 6>{1, 1, 1, -70, kHuge, -kHuge}[random() % 6];
      outcome.deltas += delta;
      builder.AddIncrement(key, Value::Counter(outcome.total), delta, repeated);
    }
    ASSERT_TRUE(Read(builder) == expected) << "frame " << frame;
  }
}

TEST(FrameBuilder, AHotCounterTakesAFractionOfAByteForEachHit) {
  FrameBuilder builder;
  for (int total = 1; total <= 100'000; ++total) {
    builder.AddIncrement(Key(0, "hot"), Value::Counter(total), 1, total > 1);
  }
  EXPECT_LT(builder.size_bytes(), 20'000U);
}

}  // namespace
}  // namespace hitd
