// The suite's cases.
#pragma once

#include "suites/storage/training.hpp"

namespace gpubench::storage {

// The parameters of the case that would repeat this run.
Point params_of(const Training& training);

}  // namespace gpubench::storage
