// The exit code of a run, before any comparison.
#pragma once

#include <gpubench/error.hpp>

#include "src/driver/options.hpp"

namespace gpubench {

struct Outcome {
  ExitCode code = ExitCode::done;
  std::string explanation;  // where the table does not give it
};

Outcome outcome_of(const Results& results, const RunOptions& options);

// Where two exit codes apply, the order is 130, 2, 1, 3.
ExitCode more_severe(ExitCode a, ExitCode b);

}  // namespace gpubench
