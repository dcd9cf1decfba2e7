// Finds results that are invalid although all of their keys and types are right.
#pragma once

#include <optional>
#include <string>

#include "src/model/results.hpp"

namespace gpubench {

// Axes are looked up in linear time, so a file must not give a case very many.
inline constexpr std::size_t max_axes = 256;

// The place and cause of the first fault, if any. The reader and the writer both call this, so
// whatever is written can be read.
std::optional<std::string> first_invalid(const Results& results);

// Throws UsageError, which names the source.
void validate_results(const Results& results);

}  // namespace gpubench
