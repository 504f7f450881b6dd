#pragma once

#include <absl/status/status.h>

#include <span>
#include <string_view>

#include "client/cli/transfer/tables/layout.h"
#include "client/cli/transfer/tables/sample.h"

namespace hitd {

// Whether a column of keys often has such a name: url, user_id, Product name.
bool IsNameOfKeys(std::string_view cell);

// Fails if a first row with a word for its count shows no other sign of being a header.
absl::Status CheckIsHeader(const SampleRow& row, std::span<const SampleRow> below,
                           const Layout& layout);

// Fails if a first row with a number for its count may be a header all the same: Page,2027.
absl::Status CheckIsNoHeader(const SampleRow& row, std::span<const SampleRow> below,
                             const Layout& layout);

}  // namespace hitd
