// What a run may do with the files of an earlier one. All throw UsageError.
#pragma once

#include <string>

#include "src/model/results.hpp"

namespace gpubench {

// Refuses another build, device model, seed, selection or way of measuring.
void require_resumable(const Results& earlier, const Context& now);

// For a dry run: refuses a JSON or CSV file that holds anything but another dry run.
void require_no_results_in(const std::string& path);

}  // namespace gpubench
