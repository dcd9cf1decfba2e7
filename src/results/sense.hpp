// Faults that a result file can have although all of its keys and types are right.
#pragma once

#include <optional>
#include <string>

#include "src/results/model.hpp"

namespace gpubench {

// A point is searched in linear time, so a file must not make it long.
inline constexpr std::size_t most_axes = 256;

// The place and cause of the first. Reading and writing both ask, so that they cannot disagree.
std::optional<std::string> first_nonsense(const Results& results);

// Throws UsageError, which names the source.
void require_sense(const Results& results);

}  // namespace gpubench
