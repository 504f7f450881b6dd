#pragma once

#include "storage/history/bucket_calendar.h"

namespace hitd {

// Fits history from elsewhere, perhaps from another zone, to the buckets here. Hours are rebuilt
// from their minutes and days from their hours, so that all three agree. What the finer buckets do
// not account for goes to the bucket that holds the middle of its own. Buckets past retention are
// left out.
//
// Returns false if a bucket lies in the future.
bool Adopt(PerUnit<Series>& history, BucketCalendar& calendar, const HistorySettings& settings,
           Minute now);

}  // namespace hitd
