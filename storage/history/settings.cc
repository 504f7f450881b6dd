#include "storage/history/settings.h"

#include <algorithm>

namespace hitd {
namespace {

// One more than the longest prefix that fits, or 0.
size_t Fit(const std::vector<std::string>& prefixes, std::string_view name) {
  size_t fit = 0;
  for (const std::string& prefix : prefixes) {
    if (name.starts_with(prefix)) fit = std::max(fit, prefix.size() + 1);
  }
  return fit;
}

}  // namespace

HistorySettings::Verdict HistorySettings::Judge(std::string_view name, bool expires) const {
  const size_t exclusion = Fit(excluded, name);
  if (Fit(included, name) > exclusion) return Verdict::kRecorded;
  if (exclusion > 0) return Verdict::kExcluded;
  return expires ? Verdict::kExpires : Verdict::kRecorded;
}

}  // namespace hitd
