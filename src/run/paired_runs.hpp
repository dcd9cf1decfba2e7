// run --against: two builds take turns on one card, case by case, so that drift hits both alike.
#pragma once

#include "src/compare/comparison.hpp"
#include "src/run/run_in_progress.hpp"

namespace gpubench {

void measure_in_pairs(RunInProgress& base, RunInProgress& next, Judging judging);

}  // namespace gpubench
