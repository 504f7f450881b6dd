#pragma once

// Adding within bounds, to a counter or to a float that is kept as text.

#include <cstdint>
#include <limits>

#include "storage/rules/counter.h"
#include "storage/rules/values.h"

namespace hitd {

template <typename Number>
struct BoundedAdd {
  Number delta = 1;
  Number lowest = std::numeric_limits<Number>::lowest();
  Number highest = std::numeric_limits<Number>::max();
  // A result outside the bounds stops at them. Otherwise nothing changes, the expiry included.
  bool saturate = false;
  ExpiryChange expiry;
};

template <typename Number>
struct BoundedResult {
  AddOutcome outcome;  // kAdded also where the bounds let nothing be added.
  Number total = 0;
  Number applied = 0;
  bool in_bounds = true;
};

BoundedResult<int64_t> AddWithin(Keyspace& keyspace, const Key& key,
                                 const BoundedAdd<int64_t>& add);

// It may log kMaxFloatTextBytes. A value that is infinite gives kOverflow.
BoundedResult<long double> AddWithin(Keyspace& keyspace, const Key& key,
                                     const BoundedAdd<long double>& add);

}  // namespace hitd
