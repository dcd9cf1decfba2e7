// Compares two values of one axis within the same files.
#pragma once

#include <string>
#include <vector>

#include "src/analysis/comparison.hpp"

namespace gpubench {

// `between` is "AXIS=BASE,NEW". Throws UsageError.
Comparison compare_between(const std::vector<Results>& files, const std::string& between,
                           const CompareOptions& options);

}  // namespace gpubench
