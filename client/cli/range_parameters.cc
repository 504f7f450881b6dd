#include "client/cli/range_parameters.h"

#include <utility>

namespace hitd {

std::vector<Parameter> WithPeriod(std::vector<Parameter> parameters, RangeWords& words) {
  parameters.push_back(
      Text("--since", words.since, "From 90m or 7d ago, today, yesterday, 2027-01-02...")
          .Taking("TIME"));
  parameters.push_back(
      Text("--until", words.until, "Up to, and without, this time; by default, now")
          .Taking("TIME"));
  return parameters;
}

std::vector<Parameter> WithHistoryRange(std::vector<Parameter> parameters, RangeWords& words) {
  parameters = WithPeriod(std::move(parameters), words);
  parameters.push_back(
      Text("--by", words.by, "minute, hour or day; by default, what suits the range")
          .Taking("UNIT"));
  return parameters;
}

}  // namespace hitd
