// How much memory is left.
#pragma once

#include <gpubench/memory.hpp>

namespace gpubench {

std::int64_t free_bytes(Place place);

}  // namespace gpubench
