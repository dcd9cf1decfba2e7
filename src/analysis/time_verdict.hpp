// The verdict on a case's time alone.
#pragma once

#include "src/analysis/verdict.hpp"

namespace gpubench {

// Every entry is timed, and those of a side share a revision. Throws UsageError if one revision was
// timed in two different ways.
CaseVerdict judge_times(const Entries& base, const Entries& next, double threshold_percent,
                        const CompareOptions& options);

}  // namespace gpubench
