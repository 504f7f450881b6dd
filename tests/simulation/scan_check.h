#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "storage/query/key_reader.h"
#include "tests/simulation/world.h"

namespace hitd::simulation {

// One scan of a range that the seed picks. It must list, in order, exactly the keys of one instant
// no earlier than `sequence`, and that instant must be on disk.
class ScanCheck {
 public:
  ScanCheck(World& world, uint64_t sequence);

  // It borrows this object.
  KeyScan Request();
  void Verify();

 private:
  struct Row {
    bool operator==(const Row&) const = default;

    std::string name;
    Kind kind;
    int64_t expires_at_ms;
  };

  std::vector<Row> RowsOf(const std::vector<Model::State>& states) const;

  World& world_;
  KeyScan range_;
  size_t max_rows_;
  std::vector<Row> seen_;
};

}  // namespace hitd::simulation
