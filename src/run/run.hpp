// `gpubench run`, from its options to its exit code.
#pragma once

#include <gpubench/error.hpp>

#include "src/run/options.hpp"

namespace gpubench {

ExitCode run(RunOptions options);

}  // namespace gpubench
