#include "src/driver/outcome.hpp"

#include <algorithm>

namespace gpubench {

Outcome outcome_of(const Results& results, const RunOptions& options) {
  const auto any = [&](const auto& holds) { return std::ranges::any_of(results.cases, holds); };
  const auto skipped = std::ranges::count(results.cases, Status::skipped, &CaseResult::status);
  if (any(&CaseResult::has_failed)) {
    return {ExitCode::verdict};
  }
  if (skipped > 0 && options.fail_on_skip) {
    return {ExitCode::verdict, "cases were skipped, and --fail-on-skip is set"};
  }
  if (skipped > 0 && skipped == std::ssize(results.cases)) {
    return {ExitCode::machine, "every case was skipped"};
  }
  if (options.settings.thermal.mode == ThermalMode::strict && any(&CaseResult::was_disturbed)) {
    return {ExitCode::machine,
            "some cases were disturbed by heat or another process, and --thermal strict is set"};
  }
  return {};
}

ExitCode more_severe(ExitCode a, ExitCode b) {
  constexpr std::array order{ExitCode::interrupted, ExitCode::usage, ExitCode::verdict,
                             ExitCode::machine};
  return std::ranges::find(order, a) <= std::ranges::find(order, b) ? a : b;
}

}  // namespace gpubench
