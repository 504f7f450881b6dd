#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "client/cli/transfer/redis/redis_address.h"
#include "client/cli/transfer/row.h"

namespace hitd {

// Reads the counters that start with `prefix`, with their expiry, and other strings if asked. It
// changes nothing there. As with any SCAN, a key may come twice. Returns the server's run_id, which
// is empty if it does not tell.
absl::StatusOr<std::string> ReadRedis(const RedisAddress& address, const std::string& prefix,
                                      bool with_values, RowSink sink, Remarks& remarks);

}  // namespace hitd
