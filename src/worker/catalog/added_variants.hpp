// Joins variants to the benchmarks that they name, which may register before or after them.
#pragma once

#include <deque>

#include "src/worker/catalog/registry.hpp"

namespace gpubench {

// Each registered variant, once. Throws UsageError, naming both, if one does not fit.
void attach_variants(std::deque<Definition>& benchmarks);

}  // namespace gpubench
