#include <array>
#include <memory>
#include <string>
#include <utility>

#include "daemon/commands/arguments.h"
#include "daemon/commands/history_text.h"
#include "daemon/commands/queries.h"
#include "daemon/server_state.h"

namespace hitd::daemon {
namespace {

using Content = Export::Content;

// One page, written on the query's thread.
class Page {
 public:
  Page(Reply::Format format, Content content) : rows_(bytes_, format), content_(content) {}

  bool Add(const ExportedRow& row) {
    constexpr size_t kPageBytes = size_t{1} << 20;
    ++row_count_;
    history_.Truncate(0);
    AppendHistoryText(history_, row.history);
    const Attributes& attributes = row.value.attributes;
    const bool is_feed = content_ >= Content::kCounters;
    const bool is_plain =
        !is_feed && history_.empty() && attributes.expires_at_ms == 0 && attributes.flags == 0;
    rows_.Array(is_plain ? 2 : 5);
    rows_.String(row.name);
    if (row.value.kind == Kind::kCounter) {
      rows_.Integer(row.value.total);
    } else {
      row.value.exists() ? rows_.String(row.value.bytes) : rows_.Nil();
    }
    if (!is_plain) {
      rows_.Integer(attributes.expires_at_ms);
      rows_.Integer(is_feed ? static_cast<int64_t>(row.is_whole) : attributes.flags);
      rows_.String(history_.view());
    }
    return bytes_.size() < kPageBytes;
  }

  void Answer(Reply& reply) const {
    reply.Array(row_count_);
    reply.Splice(bytes_.view());
  }

 private:
  ByteBuffer bytes_;
  Reply rows_;
  Content content_;
  ByteBuffer history_;
  size_t row_count_ = 0;
};

Exporter::Begun AnswerWithHeader(Call& call) {
  call.client.running_export.reset();
  return [&client = call.client, complete = call.client.Suspend()](const auto& begun) {
    complete([&](Reply& reply) {
      if (!begun.ok()) return ReplyDiskError(reply, begun.status());
      const Export& started = *(client.running_export = *begun);
      const Content content = started.content();
      reply.Array(3);
      reply.String(FormatStoreId(started.state().store_id));
      reply.Integer(static_cast<int64_t>(started.version()));
      reply.Integer(content >= Content::kCounters
                        ? static_cast<int64_t>(content == Content::kCounters)
                        : static_cast<int64_t>(started.state().censuses[client.database].keys));
    });
  };
}

void BeginExport(Call& call) {
  const bool with_history = call.arguments.size() == 3 && IsWord(call.arguments[2], "history");
  if (call.arguments.size() > 2 && !with_history) return call.reply.Error(kSyntaxError);
  call.server.store.exporter().Begin({call.client.database, std::string(call.arguments[1])},
                                     with_history, AnswerWithHeader(call));
}

void Changes(Call& call) {
  const std::optional<int64_t> since = ParseInteger(call.arguments[1]);
  if (!since || *since < -1) return call.reply.Error("ERR the version must be from -1 up");
  Exporter& exporter = call.server.store.exporter();
  std::string prefix(call.arguments[2]);
  *since < 0 ? exporter.BeginInheritance(std::move(prefix), AnswerWithHeader(call))
             : exporter.BeginChanges(std::move(prefix), *since, AnswerWithHeader(call));
}

void NoChanges(Call& call) {
  call.server.store.exporter().StopFeed(AnswerLater(call, [](Reply& reply) { reply.Ok(); }));
}

void Next(Call& call) {
  const std::shared_ptr<Export> running = call.client.running_export;
  if (running == nullptr) {
    return call.reply.Error("ERR this connection has no export; send HIT.EXPORT first");
  }
  AnswerOffLoop(call, [running](Reply& reply) {
    Page page(reply.format(), running->content());
    absl::Status status = running->ReadPage([&](const ExportedRow& row) { return page.Add(row); });
    page.Answer(reply);
    return status;
  });
}

}  // namespace

std::span<const Command> ExportCommands() {
  static constexpr std::array kCommands = {
      Command{"hit.export", -2, Command::kWideRead, kNoKeys, BeginExport,
              "Takes a snapshot of the keys under a prefix, for HIT.NEXT to read."},
      Command{"hit.changes", 3, Command::kWideRead, kNoKeys, Changes,
              "Takes a snapshot of the counters changed since a version, for HIT.NEXT to read."},
      Command{"hit.nochanges", 1, Command::kSuspends, kNoKeys, NoChanges,
              "Switches the feed of changes off."},
      Command{"hit.next", 1, Command::kWideRead, kNoKeys, Next,
              "Returns the next rows of the connection's snapshot."},
  };
  return kCommands;
}

}  // namespace hitd::daemon
