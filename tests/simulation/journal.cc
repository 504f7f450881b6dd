#include "tests/simulation/journal.h"

#include <fmt/core.h>
#include <xxhash.h>

namespace hitd::simulation {

void Journal::Step(std::string_view what, std::string_view subject, uint64_t number) {
  for (const std::string_view text : {what, subject}) {
    digest_ = XXH3_64bits_withSeed(text.data(), text.size(), digest_ + number);
  }
  if (print_steps_) fmt::print(stderr, "{:>22}: {} {} {}\n", activity_, what, subject, number);
}

void Journal::Count(std::string_view name, uint64_t amount) {
  auto total = totals_.find(name);
  if (total == totals_.end()) total = totals_.emplace(name, 0).first;
  total->second += amount;
}

uint64_t Journal::total(std::string_view name) const {
  const auto total = totals_.find(name);
  return total == totals_.end() ? 0 : total->second;
}

}  // namespace hitd::simulation
