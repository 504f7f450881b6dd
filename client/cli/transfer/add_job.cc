#include "client/cli/transfer/add_job.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>
#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <vector>

#include "client/cli/transfer/row_spool.h"

namespace hitd {
namespace {

constexpr char kCountNote[] = "import:";
// This one is "finished TIME", or "running POSITION KEY POSITION KEY". A key is - for none, or a
// colon and Base64.
constexpr char kProgressNote[] = "import-progress:";
constexpr char kAliasNote[] = "import-alias:";

std::string Fingerprint(const std::string& text, int database) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(text.data(), text.size(), database);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::pair<uint64_t, std::string_view> RankOf(std::string_view key) { return {SpoolHash(key), key}; }

std::string KeyWord(const std::optional<std::string>& key) {
  return key ? fmt::format(":{}", absl::Base64Escape(*key)) : "-";
}

// The first address by which a server was reached names the job for the others too.
absl::StatusOr<std::string> JobName(Client& client, const SourceIdentity& source, int database) {
  const std::string name = Fingerprint(source.name, database);
  if (source.alias.empty()) return name;
  const std::string note = kAliasNote + Fingerprint(source.alias, database);
  const absl::StatusOr<std::optional<std::string>> known = client.Note(note);
  if (!known.ok()) return known.status();
  if (const std::optional<std::string>& first = *known) return *first;
  if (absl::Status noted = client.SetNote(note, name); !noted.ok()) return noted;
  return name;
}

}  // namespace

absl::StatusOr<AddJob> AddJob::Open(Client& client, const SourceIdentity& source, int database,
                                    bool again) {
  const absl::StatusOr<std::string> name = JobName(client, source, database);
  if (!name.ok()) return name.status();
  // Two runs at once would overwrite each other's note.
  const absl::StatusOr<bool> held = client.Hold(kCountNote + *name);
  if (!held.ok()) return held.status();
  if (!*held) return absl::AbortedError("another hit is running this same import; wait for it");
  AddJob job(client, *name);
  if (absl::Status loaded = job.Load(again); !loaded.ok()) return loaded;
  return job;
}

absl::Status AddJob::Load(bool again) {
  const absl::StatusOr<int64_t> position = client_.ImportPosition(kCountNote + name_);
  if (!position.ok()) return position.status();
  position_ = *position;
  const absl::StatusOr<std::optional<std::string>> note = client_.Note(kProgressNote + name_);
  if (!note.ok()) return note.status();
  if (!note->has_value() && position_ == 0) return absl::OkStatus();
  const std::vector<std::string> words = absl::StrSplit(note->value_or(""), ' ');
  if (words.size() == 2 && words[0] == "finished") {
    if (!again) finished_at_ = absl::FromUnixSeconds(ParsePlainInteger(words[1]).value_or(0));
    return absl::OkStatus();
  }
  for (size_t i = 1; i + 1 < words.size(); i += 2) {
    if (ParsePlainInteger(words[i]) != position_ || words[i + 1].empty()) continue;
    if (words[i + 1] == "-" || absl::Base64Unescape(words[i + 1].substr(1), &last_key_.emplace())) {
      resumes_after_ = last_key_;
      return absl::OkStatus();
    }
  }
  return absl::DataLossError(
      fmt::format("cannot tell how far this import came: the note {}{} does not match its count",
                  kProgressNote, name_));
}

std::span<Row> AddJob::Remaining(std::span<Row> rows) const {
  std::vector<std::pair<uint64_t, const Row*>> order;
  order.reserve(rows.size());
  for (const Row& row : rows) {
    const auto rank = RankOf(row.key);
    if (!resumes_after_ || rank > RankOf(*resumes_after_)) order.emplace_back(rank.first, &row);
  }
  std::ranges::sort(order, [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : a.second->key < b.second->key;
  });
  std::vector<Row> sorted;
  sorted.reserve(order.size());
  for (const auto& [hash, row] : order) sorted.push_back(*row);
  std::ranges::copy(sorted, rows.begin());
  return rows.first(sorted.size());
}

absl::StatusOr<ImportOptions> AddJob::Announce(size_t rows, const std::string& last_key) {
  const int64_t next = position_ + static_cast<int64_t>(rows);
  const absl::Status noted = client_.SetNote(
      kProgressNote + name_,
      fmt::format("running {} {} {} {}", position_, KeyWord(last_key_), next, KeyWord(last_key)));
  if (!noted.ok()) return noted;
  last_key_ = last_key;
  return ImportOptions{ImportMode::kAdd, kCountNote + name_, std::exchange(position_, next)};
}

absl::Status AddJob::Finish() {
  return client_.SetNote(kProgressNote + name_,
                         fmt::format("finished {}", absl::ToUnixSeconds(absl::Now())));
}

}  // namespace hitd
