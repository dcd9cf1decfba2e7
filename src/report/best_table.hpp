// `report --best`: for each shape of a result file, the values of some axes that were the fastest.
#pragma once

#include <string>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

// A table for each benchmark of each run. Throws UsageError for an axis that no case has.
std::string best_text(const std::vector<Results>& runs, const std::vector<std::string>& axes);

}  // namespace gpubench
