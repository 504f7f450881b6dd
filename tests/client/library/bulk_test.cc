// History, export, import and the feed of changes.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "hitd/client.h"
#include "tests/client/library/real_daemon.h"

namespace hitd {
namespace {

using namespace std::chrono_literals;
using ::absl::StatusCode;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Keys = std::vector<std::string>;
using Type = KeyContent::Type;

template <typename Row>
std::vector<Row> AllRows(RowPages<Row>& pages) {
  std::vector<Row> rows;
  for (std::vector<Row> page; !(page = pages.Next().value()).empty();) {
    rows.insert(rows.end(), page.begin(), page.end());
  }
  return rows;
}

TEST(BucketTextTest, RoundTripsWideCounts) {
  const std::string text = "m60=5 m120=-170141183460469231731687303715884105728 h0=0 d-86400=7";
  const std::vector<BucketCount> buckets = ParseBucketCounts(text).value();
  EXPECT_EQ(buckets.at(1).count, absl::Int128Min());
  EXPECT_EQ(buckets.at(3), (BucketCount{Resolution::kDay, -86400, 7}));
  EXPECT_EQ(FormatBucketCounts(buckets), text);
}

TEST(BucketTextTest, RefusesOtherText) {
  for (const char* text :
       {" ", "=", "m60", "m=1", "m60=", "x60=1", "m60=+1", "m60=01", "m60=1 ", "m60=1 m60=1",
        "h0=1 m60=1", "m60=170141183460469231731687303715884105728"}) {
    EXPECT_EQ(ParseBucketCounts(text).status().code(), StatusCode::kInvalidArgument) << text;
  }
}

class BulkTest : public ::testing::Test {
 protected:
  // Enough for several pages, in several batches that are all on their way at once.
  void ImportMany() {
    std::vector<PendingImport> pending;
    for (int64_t row = 0; row < kManyRows;) {
      const ImportOptions options = {.job = "job", .position = row};
      ImportBatch batch;
      while (row < kManyRows && batch.Add(std::string(1000, 'k') + std::to_string(row), row)) ++row;
      pending.push_back(client_.StartImport(batch, options));
    }
    EXPECT_GT(pending.size(), 2);
    EXPECT_EQ(pending.back().Wait().value().position, kManyRows);
    EXPECT_LT(pending.front().Wait().value().position, kManyRows);
  }

  static constexpr int64_t kManyRows = 6000;
  RealDaemon daemon_{{"--timezone", "UTC"}};
  Client client_ = Client::Connect({.socket = daemon_.socket(), .retry_for = 60s}).value();
  const int64_t now_ = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  const TimeSpan around_now_ = {now_ - 600, now_ + 600};
};

TEST_F(BulkTest, SumsAndRankingsPass64Bits) {
  EXPECT_TRUE(client_.Add("p:a", INT64_MAX).ok());
  EXPECT_TRUE(client_.Add("p:b", 2).ok());
  const WideCount sum = WideCount(INT64_MAX) + 2;
  EXPECT_EQ(client_.Sum("p:").value().sum, sum);
  const TopReply top = client_.Top("p:", 1, around_now_).value();
  EXPECT_THAT(top.keys, ElementsAre(RankedKey{"p:a", INT64_MAX}));
  EXPECT_EQ(top.sum, sum);
  EXPECT_EQ(top.key_count, 2);
  EXPECT_LE(top.used.value_or(TimeSpan{.from = now_}).from, around_now_.from);
  EXPECT_FALSE(client_.Sum("p:", TimeSpan{0, 60}).value().known);
}

TEST_F(BulkTest, HistoryLastsUntilItIsForgotten) {
  const auto recorded = [this] {
    WideCount sum = 0;
    const auto points = client_.History("k", Resolution::kMinute, around_now_);
    for (const HistoryPoint& point : points.value()) sum += point.count.value_or(-1);
    return sum;
  };
  EXPECT_TRUE(client_.Add("k", 3).ok());
  EXPECT_THAT(client_.Active("", 5, 10s).value().keys, ElementsAre(RankedKey{"k", 3}));
  EXPECT_EQ(recorded(), 3);
  EXPECT_EQ(client_.History("k", Resolution::kDay, {0, 1}).value().at(0).count, std::nullopt);
  EXPECT_EQ(client_.Recording("k").value(), RecordingState::kYes);
  EXPECT_EQ(daemon_.Connect(1).Recording("k").value(), RecordingState::kOtherDatabase);
  EXPECT_EQ(client_.Zone().value(), "UTC");
  EXPECT_EQ(client_.Forget(Keys{"k"}).value(), 1);
  EXPECT_EQ(recorded(), 0);
}

TEST_F(BulkTest, PlainAndDetailedRowsShareABatch) {
  const std::vector<BucketCount> history = {{Resolution::kMinute, now_ - now_ % 60, 4},
                                            {Resolution::kHour, now_ - now_ % 3600, 4},
                                            {Resolution::kDay, now_ - now_ % 86400, 4}};
  const KeyContent bytes = {.type = Type::kBytes, .bytes = "$1\r\n"};
  const KeyContent counter = {.type = Type::kCounter, .total = INT64_MIN};
  const KeyContent nothing;
  const std::vector<KeyRow> rows = {{"a\r\n", bytes},
                                    {"b", bytes, (now_ + 3600) * 1000, 768},
                                    {"c", counter},
                                    {"d", nothing, 0, 0, history}};
  ImportBatch batch;
  for (const KeyRow& row : rows) EXPECT_TRUE(batch.Add(row));
  EXPECT_EQ(client_.Import(batch, {}).value().position, 4);
  ExportSnapshot snapshot = client_.Export("", {.history = true}).value();
  EXPECT_EQ(AllRows(snapshot.pages), rows);
}

TEST_F(BulkTest, AConflictNamesItsRow) {
  EXPECT_TRUE(client_.Set("b", "text").ok());
  ImportBatch batch;
  EXPECT_TRUE(batch.Add("a", 1) && batch.Add("b", 2));
  const ImportReply reply = client_.Import(batch, {ImportMode::kAdd}).value();
  const auto conflict = reply.conflict.value_or(ImportReply::Conflict());
  EXPECT_EQ(conflict.row, 1);
  EXPECT_NE(conflict.cause, "");
  EXPECT_EQ(client_.Get("a").value(), 0);
}

TEST_F(BulkTest, OtherCallsMayComeBetweenPages) {
  ImportMany();
  EXPECT_EQ(client_.ImportPosition("job").value(), kManyRows);
  ExportSnapshot snapshot = client_.Export("").value();
  const size_t first_page = snapshot.pages.Next().value().size();
  EXPECT_LT(first_page, kManyRows);
  EXPECT_EQ(client_.Add("later").value(), 1);
  EXPECT_EQ(first_page + AllRows(snapshot.pages).size(), kManyRows);
  EXPECT_THAT(snapshot.pages.Next().value(), IsEmpty());
}

TEST_F(BulkTest, AnExportThatIsCutShortNeverSeemsComplete) {
  ImportMany();
  ExportSnapshot replaced = client_.Export("").value();
  ExportSnapshot lost = client_.Export("").value();
  EXPECT_EQ(replaced.pages.Next().status().code(), StatusCode::kAborted);
  daemon_.Kill();
  daemon_.Start();
  EXPECT_TRUE(client_.Ping().ok());
  EXPECT_EQ(lost.pages.Next().status().code(), StatusCode::kUnavailable);
  EXPECT_EQ(lost.pages.Next().status().code(), StatusCode::kUnavailable);
}

TEST_F(BulkTest, Notes) {
  EXPECT_TRUE(client_.SetNotes(std::vector<Client::KeyValue>{{"a", "1"}, {"b", "2"}}).ok());
  EXPECT_TRUE(client_.SetNote("a", "").ok());
  EXPECT_THAT(client_.ReadNotes(Keys{"a", "b"}).value(), ElementsAre(std::nullopt, "2"));
  EXPECT_EQ(client_.Note("b").value(), "2");
}

TEST_F(BulkTest, TheFeedHasWhatChanged) {
  EXPECT_TRUE(client_.Hold("feed").value());
  EXPECT_FALSE(daemon_.Connect().Hold("feed").value());
  EXPECT_TRUE(client_.Add("a", 2).ok());
  ChangeSnapshot first = client_.Changes(0, "").value();
  EXPECT_TRUE(first.is_full);
  const ChangedCounter added = AllRows(first.pages).at(0);
  EXPECT_EQ(added.total, 2);
  EXPECT_EQ(added.history.size(), 3);
  EXPECT_TRUE(client_.Delete("a").value());
  ChangeSnapshot second = client_.Changes(first.version, "").value();
  EXPECT_FALSE(second.is_full);
  EXPECT_EQ(AllRows(second.pages).at(0).total, std::nullopt);
  EXPECT_TRUE(client_.StopChanges().ok());
}

}  // namespace
}  // namespace hitd
