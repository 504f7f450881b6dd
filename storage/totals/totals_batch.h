#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "storage/value.h"

namespace rocksdb {
class WriteBatch;
}

namespace hitd {

// Rows to write together. In the order of their keys they are written several times faster.
class TotalsBatch {
 public:
  explicit TotalsBatch(size_t expected_bytes = 0);
  TotalsBatch(TotalsBatch&&) noexcept;
  TotalsBatch& operator=(TotalsBatch&&) noexcept;
  ~TotalsBatch();

  bool empty() const;
  size_t size_bytes() const;

  // An absent value deletes the row.
  void Set(Space space, std::string_view name, const Value& value);
  void Put(std::string_view row, std::string_view bytes);
  void Delete(std::string_view row);
  // Deletes the rows that the range has so far, and frees their room.
  void Clear(std::string_view first_row, std::string_view end_row);
  // Has the commit free the room of the deleted rows in this range at once.
  void PurgeAfterwards(std::string_view first_row, std::string_view end_row);

 private:
  friend class Totals;
  struct Range {
    std::string first_row;
    std::string end_row;
  };

  std::unique_ptr<rocksdb::WriteBatch> batch_;
  std::string scratch_;
  std::vector<Range> purged_;
};

}  // namespace hitd
