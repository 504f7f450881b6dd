// The two forms of dump-log's output, on stdout.

#pragma once

#include <memory>

#include "storage/maintenance/log_walk.h"

namespace hitd::admin {

std::unique_ptr<LogVisitor> MakeTextPrinter(const DataFolder& store);
// One object a line. docs/operations.md lists the fields.
std::unique_ptr<LogVisitor> MakeJsonPrinter(const DataFolder& store);

}  // namespace hitd::admin
