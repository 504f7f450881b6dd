#pragma once

#include "client/cli/views/history_view.h"
#include "client/cli/views/page.h"

namespace hitd {

// Adds a bar for each bucket, and under them the sum, mean and peak. All of the view's series are
// drawn to one scale.
void DrawHistory(const HistoryView& view, const Screen& screen, Page& page);

}  // namespace hitd
