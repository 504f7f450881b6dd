// Counts as pictures made of text.

#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "client/terminal/screen.h"

namespace hitd {

// A bar that is `columns` long when `value` is as far from zero as `scale`. Only zero draws
// nothing. A negative value has another fill, so that it shows without colour too.
std::string Bar(double value, double scale, size_t columns, const Screen& screen);

// A column for each value, as high as its size relative to the largest; a blank where unknown.
std::string Sparkline(std::span<const std::optional<double>> values, const Screen& screen);

}  // namespace hitd
