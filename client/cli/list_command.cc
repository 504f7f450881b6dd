#include <unistd.h>

#include <algorithm>
#include <span>
#include <utility>

#include "client/cli/commands.h"
#include "client/cli/views/contents_view.h"
#include "client/terminal/quantities.h"
#include "client/terminal/table.h"
#include "client/terminal/text.h"

namespace hitd {
namespace {

// Values may be megabytes each, and the daemon holds a whole reply in memory.
constexpr size_t kValuesPerRead = 16;
constexpr size_t kMinValueColumns = 26;  // The longest total, which must never be shortened.
constexpr size_t kMaxCharacterBytes = 4;

std::string ValueCell(const KeyContent& content, size_t columns) {
  std::string text = ContentAsText(content);
  // Only the ends can show, and measuring megabytes is slow.
  const size_t end_bytes = columns * kMaxCharacterBytes;
  if (text.size() > 2 * end_bytes) text.erase(end_bytes, text.size() - 2 * end_bytes);
  return Shortened(text, columns);
}

// Prints a page at a time, so that memory does not grow with the number of keys.
class Lister {
 public:
  Lister(Client& client, Format format) : client_(client), format_(format) {}

  absl::StatusOr<std::string> Render(std::span<const std::string> keys) {
    if (format_ == Format::kPlain) return KeyLines(keys);
    const auto ttls = client_.ReadTtls(keys);
    if (!ttls.ok()) return ttls.status();
    for (size_t done = 0, step = kValuesPerRead; done < keys.size();) {
      const auto contents = client_.Read(keys.subspan(done, std::min(step, keys.size() - done)));
      // Together they may be more than the daemon puts in one reply.
      if (absl::IsFailedPrecondition(contents.status()) && std::exchange(step, 1) > 1) continue;
      if (!contents.ok()) return contents.status();
      for (const KeyContent& content : *contents) {
        Add(keys[done], content, (*ttls)[done]);
        ++done;
      }
    }
    if (format_ == Format::kJson) return std::exchange(json_lines_, "");
    return std::exchange(table_, EmptyTable()).Render(columns_);
  }

  std::string Ending() const {
    return format_ == Format::kTerminal && !has_rows_ ? "No keys.\n" : "";
  }

 private:
  static Table EmptyTable() {
    return Table({Table::Align::kLeft, Table::Align::kLeft, Table::Align::kRight});
  }

  static std::string KeyLines(std::span<const std::string> keys) {
    std::string text;
    // A pipe often ends on a terminal, and a newline would make two other keys out of one.
    for (const std::string& key : keys) text += Printable(key) + '\n';
    return text;
  }

  void Add(const std::string& key, const KeyContent& content, Client::Ttl ttl) {
    if (content.type == KeyContent::Type::kNothing) return;  // It has gone since the scan.
    if (format_ == Format::kJson) {
      JsonObject object = ContentAsJson(key, content);
      object.push_back(ttl ? JsonField{"ttl_ms", ttl->count()} : JsonField{"ttl_ms", nullptr});
      json_lines_ += JsonLine(object);
      return;
    }
    if (!std::exchange(has_rows_, true)) table_.AddRow({"KEY", "VALUE", "TTL"});
    table_.AddRow({key, ValueCell(content, std::max(kMinValueColumns, columns_ * 2 / 5)),
                   ttl ? FormatDuration(std::chrono::ceil<std::chrono::seconds>(*ttl)) : "-"});
  }

  Client& client_;
  const Format format_;
  const size_t columns_ = TerminalColumns(STDOUT_FILENO);
  Table table_ = EmptyTable();
  bool has_rows_ = false;
  std::string json_lines_;
};

}  // namespace

ExitStatus RunList(const Invocation& invocation, const std::string& prefix) {
  absl::StatusOr<Client> client = invocation.Connect();
  if (!client.ok()) return invocation.Fail(client.status());
  Lister lister(*client, invocation.format());
  for (std::optional<std::string> cursor(KeyPage::kFirstCursor); cursor;) {
    const absl::StatusOr<KeyPage> page = client->List(prefix, *cursor);
    if (!page.ok()) return invocation.Fail(page.status());
    const absl::StatusOr<std::string> text = lister.Render(page->keys);
    if (!text.ok()) return invocation.Fail(text.status());
    if (PrintResult(*text) != ExitStatus::kDone) return ExitStatus::kError;
    cursor = page->next_cursor;
  }
  return PrintResult(lister.Ending());
}

}  // namespace hitd
