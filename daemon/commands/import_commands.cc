#include <array>
#include <deque>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "daemon/commands/arguments.h"
#include "daemon/commands/history_text.h"
#include "daemon/server_state.h"
#include "storage/history/adoption.h"
#include "storage/rules/import.h"
#include "storage/rules/values.h"

namespace hitd::daemon {
namespace {

constexpr int kJobAt = 2;
constexpr int kRowsAt = 4;
constexpr KeyPositions kPlainRows{.first = kRowsAt, .last = -1, .step = 2, .note = kJobAt};
constexpr KeyPositions kFullRows{.first = kRowsAt, .last = -1, .step = 6, .note = kJobAt};

std::optional<ImportMode> ParseMode(std::string_view word) {
  if (IsWord(word, "new")) return ImportMode::kNew;
  if (IsWord(word, "replace")) return ImportMode::kReplace;
  return IsWord(word, "add") ? std::optional(ImportMode::kAdd) : std::nullopt;
}

// Reads the rows of HIT.RESTORE, and keeps their history.
class FullRowReader {
 public:
  FullRowReader(Call& call, ImportMode mode)
      : calendar_(call.server.store.calendar()),
        settings_(call.server.store.history_rules().settings),
        now_(MinuteAt(call.keyspace.now_ms())),
        mode_(mode),
        has_history_(call.client.database == kHistoryDatabase) {}

  // Returns the problem, if any.
  std::string_view Read(Arguments words, ImportedRow& row) {
    const std::optional<int64_t> expires_at_ms = ParseInteger(words[3]);
    const std::optional<int64_t> flags = ParseInteger(words[4]);
    if (!expires_at_ms || *expires_at_ms < 0) return "the expiry is not Unix milliseconds, or 0";
    if (!flags || *flags < 0 || *flags > UINT32_MAX) return "the flags are not a 32-bit number";
    if (IsWord(words[1], "value")) {
      row.value = ValueOfText(
          words[2], {.expires_at_ms = *expires_at_ms, .flags = static_cast<uint32_t>(*flags)});
    } else if (!IsWord(words[1], "none") || !words[2].empty()) {
      return "the word after the key must be VALUE, or NONE with no bytes";
    }
    if (words[5].empty()) return "";
    if (mode_ == ImportMode::kAdd) return "ADD takes no history";
    if (!has_history_) return "only database 0 has history";
    if (!ParseHistoryText(words[5], history_)) return "the history is malformed";
    if (!Adopt(history_, calendar_, settings_, now_))
      return "the history lies over a day in the future";
    encoded_.Truncate(0);
    PutHistory(encoded_, history_);
    // Room in the log was asked for by the size of the request.
    if (encoded_.size() > words[5].size() + Keyspace::kMaxRewrittenBytes)
      return "the history is too sparse to rebuild in this zone";
    row.history = histories_.emplace_back(encoded_.view());
    return "";
  }

 private:
  BucketCalendar& calendar_;
  const HistorySettings& settings_;
  Minute now_;
  ImportMode mode_;
  bool has_history_;
  PerUnit<Series> history_;
  ByteBuffer encoded_;
  std::deque<std::string> histories_;
};

void ReplyConflict(Call& call, const ImportConflict& conflict) {
  constexpr std::array<std::string_view, 3> kCauses = {"", " not a counter", " overflow"};
  if (conflict.cause == ImportConflict::Cause::kOverQuota) return ReplyOverQuota(call);
  call.reply.Error(
      fmt::format("CONFLICT {}{}", conflict.row, kCauses[static_cast<size_t>(conflict.cause)]));
}

void Apply(Call& call, ImportMode mode, std::span<const ImportedRow> rows) {
  const std::optional<int64_t> position = ParseInteger(call.arguments[3]);
  if (!position || *position < 0 || *position > INT64_MAX / 2) {
    return call.reply.Error("ERR the position is not a number of rows");
  }
  const Key& job = call.keys.back();
  if (!job.name.empty()) {
    const Value applied = call.keyspace.Read(job).value;
    if (applied.kind == Kind::kBytes) return call.reply.Error("ERR the job's note is no position");
    if (applied.total != *position) return call.reply.Integer(applied.total);
  }
  if (const auto conflict = Import(call.keyspace, mode, call.keys.first(rows.size()), rows)) {
    return ReplyConflict(call, *conflict);
  }
  const int64_t next = *position + std::ssize(rows);
  if (!job.name.empty()) call.keyspace.Write(call.keyspace.Read(job), Value::Counter(next));
  call.reply.Integer(next);
}

template <const KeyPositions& Layout>
void ImportRows(Call& call) {
  const std::optional<ImportMode> mode = ParseMode(call.arguments[1]);
  if (!mode) return call.reply.Error("ERR the mode must be NEW, REPLACE or ADD");
  std::vector<ImportedRow> rows(call.keys.size() - 1);
  std::optional<FullRowReader> reader;
  if (Layout.step == kFullRows.step) reader.emplace(call, *mode);
  for (size_t i = 0; i < rows.size(); ++i) {
    const Arguments words = call.arguments.subspan(kRowsAt + i * Layout.step);
    if (!reader) {
      rows[i].value = ValueOfText(words[1]);
    } else if (const std::string_view problem = reader->Read(words, rows[i]); !problem.empty()) {
      return call.reply.Error(fmt::format("ERR in row {}, {}", i, problem));
    }
  }
  Apply(call, *mode, rows);
}

}  // namespace

std::span<const Command> ImportCommands() {
  static constexpr std::array kCommands = {
      Command{"hit.import", -6, Command::kWrite, kPlainRows, ImportRows<kPlainRows>,
              "Sets or adds to several keys, all or none, and records no history."},
      Command{"hit.restore", -10, Command::kWrite, kFullRows, ImportRows<kFullRows>,
              "Imports keys with their expiry, flags and history."},
  };
  return kCommands;
}

}  // namespace hitd::daemon
