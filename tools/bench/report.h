// Results as text to print. Each ends with a newline.

#pragma once

#include <string>

#include "tools/bench/comparison.h"
#include "tools/bench/figures.h"

namespace hitd::bench {

std::string ToTable(const Sample& sample);
std::string ToJson(const Sample& sample);

std::string ToTable(const Comparison& comparison);
std::string ToJson(const Comparison& comparison);

}  // namespace hitd::bench
