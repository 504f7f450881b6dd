#pragma once

// Every figure that the daemon gives about itself. INFO, and through it `hit status`, and the
// metrics all follow from these.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace hitd::daemon {

struct ServerState;

// How Prometheus gets a figure. Without a name it does not. One that only rises ends in _total.
struct Metric {
  std::string_view name;
  std::string_view help;
};

struct Figure {
  std::string name;  // In INFO.
  std::variant<uint64_t, std::string> value;
  Metric metric;
};

using Figures = std::vector<Figure>;

struct FigureSection {
  std::string_view title;
  Figures (*read)(ServerState&);  // On the loop's thread.
};

std::span<const FigureSection> FigureSections();

}  // namespace hitd::daemon
