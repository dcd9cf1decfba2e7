// The exit code that a run's own results earn.
#pragma once

#include <gpubench/error.hpp>

#include "src/run/options.hpp"

namespace gpubench {

struct Outcome {
  ExitCode code = ExitCode::done;
  std::string explanation;  // where the table does not give it
};

Outcome outcome_of(const Results& results, const RunOptions& options);

// Of two that apply: 130, then 2, 1 and 3.
ExitCode graver(ExitCode a, ExitCode b);

}  // namespace gpubench
