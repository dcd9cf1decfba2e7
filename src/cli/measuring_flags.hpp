// The flags that say which cases are measured, and how. `run`, `tune` and `bisect` share them.
#pragma once

#include <CLI/CLI.hpp>

#include "src/driver/options.hpp"

namespace gpubench {

void add_plan_flags(CLI::App& flags, RunOptions& options);
void add_sampling_flags(CLI::App& flags, Settings& settings);
void add_thermal_flags(CLI::App& flags, ThermalSettings& thermal);
void add_worker_flags(CLI::App& flags, RunOptions& options);

}  // namespace gpubench
