#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/views/output.h"
#include "client/cli/views/range.h"
#include "client/cli/views/rows.h"

namespace hitd {

struct HistoryView {
  struct Series {
    std::string host;
    std::vector<HistoryPoint> buckets;  // In rising time, zeros included.
  };

  std::string key;
  Resolution by = Resolution::kHour;
  LocalClock clock;
  bool by_host = false;
  std::vector<Series> series;  // One, unless by host. All cover the same buckets.
  std::string remark;          // Such as why the history is empty. Any bytes.
  // Where the last bucket ends, if that is known. After a change of zone, `clock` cannot tell.
  std::optional<int64_t> end;
};

Rendered Render(const HistoryView& view, const Output& output);

}  // namespace hitd
