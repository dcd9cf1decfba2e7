// What a process that run_on_hosts() started does differently.
#pragma once

#include <gpubench/error.hpp>

namespace gpubench {

bool is_launched_rank();

// What main() returns.
int exit_status(ExitCode code);

}  // namespace gpubench
