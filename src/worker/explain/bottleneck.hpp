// What bounds a kernel, from its facts and its figures.
#pragma once

#include <gpubench/case.hpp>

#include "src/model/results.hpp"

namespace gpubench {

// Sets `bottleneck` and `explanation` for each kernel that has counters, and puts the declared
// bytes beside the measured ones. Leaves a result without counters as it is.
void explain_kernels(const Work& declared, CaseResult& result);

}  // namespace gpubench
