#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string>

#include "client/cli/transfer/import_request.h"
#include "client/cli/transfer/row_spool.h"
#include "hitd/client.h"

namespace hitd {

// What makes two runs of --add the same import.
struct SourceIdentity {
  // A file's rows, in whatever order and spelling. For a source that moves, where it is.
  std::string name;
  // If not empty, the same for every address by which one running Redis is reached.
  std::string alias;
};

// Reads the whole source into the spool, and refuses a row that the import could not apply.
absl::StatusOr<SourceIdentity> TakeIn(const ImportRequest& request, Client& client, int database,
                                      RowSpool& spool, Remarks& remarks);

}  // namespace hitd
