#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "storage/query/export.h"
#include "tests/simulation/journal.h"
#include "tests/simulation/model.h"

namespace hitd::simulation {

// A copy of database 0's history, made from an export or kept up from the feed.
class HistoryCopy {
 public:
  // Of the last feed that it has taken whole.
  uint64_t version() const { return version_; }

  void Begin(const Export& source);
  void Take(const ExportedRow& row);

  // Each counter's minutes, hours and days must each add up to its increments, as of one instant no
  // earlier than `sequence`. That instant must be on disk.
  void Verify(Model& model, uint64_t sequence, Journal& journal) const;

 private:
  uint64_t version_ = 0;
  std::map<std::string, PerUnit<std::map<Minute, Count>>, std::less<>> counters_;
};

}  // namespace hitd::simulation
