// Compares two values of one axis within the same files.
#pragma once

#include <string>
#include <vector>

#include "src/compare/comparison.hpp"

namespace gpubench {

// `between` is "AXIS=BASE,NEW". Throws UsageError.
Comparison compare_between(const std::vector<Results>& files, const std::string& between,
                           const Judging& judging);

}  // namespace gpubench
