// Faults that a result file can have although all of its keys and types are right.
#pragma once

#include <optional>
#include <string>

#include "src/results/model.hpp"

namespace gpubench {

// The place and cause of the first. Reading and writing both ask, so that they cannot disagree.
std::optional<std::string> first_nonsense(const Results& results);

// Throws UsageError, which names the source.
void require_sense(const Results& results);

}  // namespace gpubench
