#include "src/cli/commands.hpp"

namespace gpubench {

void add_selection_flags(CLI::App& flags, Selection& selection) {
  const auto repeated = [&](const char* name, std::vector<std::string>& values, const char* kind,
                            const char* help) {
    return flags.add_option(name, values, help)
        ->type_name(kind)
        ->allow_extra_args(false)
        ->group("Selection");
  };
  repeated("--suite", selection.suites, "NAME", "A suite's default run")->delimiter(',');
  repeated("--benchmark", selection.benchmarks, "NAME", "A benchmark, as NAME or SUITE/NAME")
      ->delimiter(',');
  repeated("--sweep", selection.sweeps, "NAME", "A named sweep, of the benchmarks that define it")
      ->delimiter(',');
  repeated("--set", selection.sets, "AXIS=VALUES",
           "Replace an axis's values: a,b,c or first:last:step; 2^20, 1e6, 64MiB");
  repeated("--case", selection.cases, "ID", "Exactly this case");
  repeated("--filter", selection.filters, "REGEX", "Keep the cases whose id matches");
  repeated("--exclude", selection.excludes, "REGEX", "Drop the cases whose id matches");
  flags.add_flag("--all", selection.all, "Every benchmark of every suite")->group("Selection");
}

}  // namespace gpubench
