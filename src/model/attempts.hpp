// A case that was measured in several processes, as one result.
#pragma once

#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

// A case that looks slower is measured this often in all, whatever the outcomes:
// stopping at the first good one would let real regressions through.
inline constexpr std::size_t attempts_with_retests = 5;

// The result with the middle time, holding the times of all. Each must have one.
CaseResult merged(std::vector<const CaseResult*> timed);

// As merged(), but attempts may lack a time. One failed attempt fails the case.
CaseResult combined(const std::vector<CaseResult>& attempts);

}  // namespace gpubench
