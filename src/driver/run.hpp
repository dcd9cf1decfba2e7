// `gpubench run`, from its options to its exit code.
#pragma once

#include <memory>

#include <gpubench/error.hpp>

#include "src/driver/options.hpp"
#include "src/protocol/connection.hpp"

namespace gpubench {

// Plans the selected cases and has the worker run them. Throws UsageError or MachineError if the
// run cannot begin; later errors are printed, and the finished cases are saved.
ExitCode run(RunOptions options, std::unique_ptr<Connection> connection);

}  // namespace gpubench
