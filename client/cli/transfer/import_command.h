#pragma once

#include "client/cli/invocation.h"
#include "client/cli/transfer/import_request.h"

namespace hitd {

// hit import. It reads all of the source, checks all of it, and only then applies it.
ExitStatus RunImport(const Invocation& invocation, const ImportRequest& request);

}  // namespace hitd
