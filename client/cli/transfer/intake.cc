#include "client/cli/transfer/intake.h"

#include <absl/numeric/int128.h>
#include <absl/time/clock.h>
#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <filesystem>

#include "client/cli/transfer/json_lines.h"
#include "client/cli/transfer/redis/redis_reader.h"
#include "client/cli/transfer/tables/table_reader.h"
#include "client/cli/transfer/zone_match.h"
#include "client/terminal/progress_bar.h"
#include "client/terminal/quantities.h"
#include "hitd/request_budget.h"

namespace hitd {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kRowsPerProgress = 1024;
constexpr int64_t kMaxSecondsAhead = int64_t{24} * 60 * 60;  // What the daemon takes.
constexpr char kValueLimitSetting[] = "proto-max-bulk-len";

class Intake {
 public:
  Intake(const ImportRequest& request, Client& client, int database, RowSpool& spool,
         Remarks& remarks)
      : request_(request), client_(client), database_(database), spool_(spool), remarks_(remarks) {}

  absl::StatusOr<SourceIdentity> Run() {
    auto settings = client_.Config(kValueLimitSetting);
    if (!settings.ok()) return settings.status();
    max_value_bytes_ = ParsePlainInteger((*settings)[kValueLimitSetting]).value_or(kMaxValueBytes);
    absl::StatusOr<SourceIdentity> identity;
    if (request_.path) identity = ReadFile(*request_.path);
    if (request_.sized_file) identity = ReadSize(*request_.sized_file);
    if (request_.redis) identity = ReadServer(*request_.redis);
    if (expired_ > 0) {
      remarks_.push_back(fmt::format("left out {} that had expired", FormatCount(expired_, "key")));
    }
    return identity;
  }

 private:
  absl::StatusOr<SourceIdentity> ReadFile(const std::string& path) {
    absl::StatusOr<LineReader> lines = LineReader::Open(path, request_.encoding);
    if (!lines.ok()) return lines.status();
    ProgressBar bar;
    const auto sink = [&](const Row& row) {
      if (row.line % kRowsPerProgress == 0) {
        bar.Update("Reading", lines->bytes_read(), lines->size_bytes());
      }
      return Take(row);
    };
    const absl::Status read = IsJsonLines(*lines)
                                  ? ReadJsonLines(*lines, source_zone_, sink)
                                  : ReadTable(*lines, request_.table, sink, remarks_);
    if (!read.ok()) return read;
    return SourceIdentity{
        fmt::format("rows {:x} {:x}", absl::Uint128High64(digest_), absl::Uint128Low64(digest_))};
  }

  absl::StatusOr<SourceIdentity> ReadSize(const std::string& path) {
    std::error_code error;
    const fs::path file = fs::canonical(path, error);
    if (!error && !fs::is_regular_file(file, error)) {
      return absl::InvalidArgumentError(path + " is not a regular file");
    }
    const uintmax_t size = error ? 0 : fs::file_size(file, error);
    if (error) return absl::ErrnoToStatus(error.value(), "cannot measure " + path);
    const absl::Status taken =
        Take({.key = request_.sized_key, .total = static_cast<int64_t>(size)});
    if (!taken.ok()) return taken;
    return SourceIdentity{fmt::format("size {}{}{}", file.native(), '\0', request_.sized_key)};
  }

  absl::StatusOr<SourceIdentity> ReadServer(const RedisAddress& address) {
    const absl::StatusOr<std::string> run_id = ReadRedis(
        address, request_.prefix, request_.with_values,
        [this](const Row& row) { return Take(row); }, remarks_);
    if (!run_id.ok()) return run_id.status();
    const auto part_of = [&](const std::string& server) {
      return fmt::format("redis {} {} {}", server, address.database.value_or(0), request_.prefix);
    };
    std::error_code ignored;
    return SourceIdentity{
        part_of(address.socket.empty() ? address.Name()
                                       : fs::canonical(address.socket, ignored).native()),
        run_id->empty() ? "" : part_of(*run_id)};
  }

  absl::Status Take(Row row) {
    if (!row.key.starts_with(request_.prefix)) return absl::OkStatus();
    if (request_.history == HistoryChoice::kDrop) row.history = {};
    if (row.key.size() > RequestBudget::kMaxKeyBytes) {
      return LineError(row.line, fmt::format("the key {} is over 16 KiB", Quoted(row.key)));
    }
    if (std::max(row.bytes.size(), row.history.size()) > max_value_bytes_) {
      return LineError(row.line,
                       fmt::format("{} holds over {}, the most that hitd takes with its --memory",
                                   Quoted(row.key), FormatBytes(max_value_bytes_)));
    }
    if (!row.history.empty()) {
      if (absl::Status fits = CheckHistory(row); !fits.ok()) return fits;
    }
    if (request_.mode == ImportMode::kAdd && row.holds != Row::Holds::kOnlyHistory) {
      if (row.holds == Row::Holds::kBytes) {
        return LineError(row.line, Quoted(row.key) + " is no counter, so --add cannot add it");
      }
      const XXH128_hash_t hash = XXH3_128bits_withSeed(row.key.data(), row.key.size(), row.total);
      digest_ += absl::MakeUint128(hash.high64, hash.low64);
    }
    if (row.expires_at_ms != 0 && row.expires_at_ms <= now_ms_) {
      ++expired_;
      if (row.history.empty()) return absl::OkStatus();
    }
    if (row.holds == Row::Holds::kOnlyHistory && row.history.empty()) return absl::OkStatus();
    return spool_.Add(row);
  }

  absl::Status CheckHistory(const Row& row) {
    if (request_.mode == ImportMode::kAdd || database_ != 0) {
      return LineError(
          row.line,
          fmt::format("the row has history, {}; --history drop imports without it",
                      database_ != 0 ? "which only database 0 keeps" : "which --add cannot add"));
    }
    const absl::StatusOr<std::vector<BucketCount>> buckets = ParseBucketCounts(row.history);
    if (!buckets.ok()) return LineError(row.line, std::string(buckets.status().message()));
    for (const BucketCount& bucket : *buckets) {
      if (bucket.start >= 0 && bucket.start <= now_ms_ / 1000 + kMaxSecondsAhead) continue;
      return LineError(row.line,
                       fmt::format("its history has a bucket at {}, before 1970 or over a "
                                   "day ahead; check the clock, or say --history drop",
                                   bucket.start));
    }
    if (request_.history == HistoryChoice::kShift) return absl::OkStatus();
    if (!zones_ || matched_zone_ != source_zone_) {
      const absl::StatusOr<std::string> zone = client_.Zone();
      if (!zone.ok()) return zone.status();
      target_zone_ = *zone;
      matched_zone_ = source_zone_;
      zones_.emplace(source_zone_, target_zone_);
    }
    for (const BucketCount& bucket : *buckets) {
      if (zones_->Fits(bucket)) continue;
      return LineError(
          row.line,
          fmt::format(
              "its history has the hours and days of {}, and hitd keeps those of {}.\nStart "
              "hitd with that --timezone; or say --history shift to move each bucket to "
              "the nearest here, or --history drop.",
              Quoted(source_zone_), Quoted(target_zone_)));
    }
    return absl::OkStatus();
  }

  const ImportRequest& request_;
  Client& client_;
  const int database_;
  RowSpool& spool_;
  Remarks& remarks_;
  const int64_t now_ms_ = absl::ToUnixMillis(absl::Now());
  size_t max_value_bytes_ = 0;
  absl::uint128 digest_ = 0;
  int64_t expired_ = 0;
  std::string source_zone_;
  std::string matched_zone_;
  std::string target_zone_;
  std::optional<ZoneMatch> zones_;
};

}  // namespace

absl::StatusOr<SourceIdentity> TakeIn(const ImportRequest& request, Client& client, int database,
                                      RowSpool& spool, Remarks& remarks) {
  return Intake(request, client, database, spool, remarks).Run();
}

}  // namespace hitd
