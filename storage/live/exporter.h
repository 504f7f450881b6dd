#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "storage/live/compactor.h"
#include "storage/live/scanner.h"
#include "storage/query/export.h"

namespace hitd {

// Begins exports, and runs the feed of changes. Their pages are read through Scanner::Run(). Only
// the store's thread may call.
class Exporter {
 public:
  // Each holds memory, and keeps RocksDB from freeing what its snapshot shows. The feed has as many
  // again.
  static constexpr int kMaxExports = 16;

  // OutOfRange if there are too many already.
  using Begun = std::function<void(const absl::StatusOr<std::shared_ptr<Export>>&)>;

  Exporter(Scanner& scanner, Compactor& compactor, const Clock& clock)
      : scanner_(scanner), compactor_(compactor), clock_(clock) {}

  void Begin(KeyRange range, bool with_history, const Begun& done);

  // Compacts, and exports what changed after version `since`, or every counter if the feed does not
  // reach that far. It switches the feed on, and frees the inheritance.
  void BeginChanges(std::string prefix, uint64_t since, const Begun& done);
  // Every counter as this start found it, which tells a copied folder's counts from its own.
  // OutOfRange unless the feed was on then.
  void BeginInheritance(std::string prefix, const Begun& done);
  void StopFeed(Scanner::Done done);

 private:
  using Choose = std::function<Export::Content(const View&)>;
  using Query = std::function<void(Scanner::Read, Scanner::Done)>;

  using Tickets = std::shared_ptr<const int>;  // Each export holds a copy.

  void Make(const Tickets& tickets, const Query& query, const Choose& choose, uint64_t since,
            const Begun& done);

  Scanner& scanner_;
  Compactor& compactor_;
  const Clock& clock_;
  const Tickets export_tickets_ = std::make_shared<int>();
  const Tickets feed_tickets_ = std::make_shared<int>();
};

}  // namespace hitd
