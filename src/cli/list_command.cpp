// The two commands that only describe: list and devices.
#include <memory>

#include <gpubench/console.hpp>

#include "src/analysis/pattern_use.hpp"
#include "src/cli/commands.hpp"
#include "src/cli/flag_values.hpp"
#include "src/cli/help_examples.hpp"
#include "src/io/stored_times.hpp"
#include "src/report/benchmark_list.hpp"
#include "src/support/output_file.hpp"
#include "src/worker/catalog/lacking_suites.hpp"
#include "src/worker/catalog/listing.hpp"
#include "src/worker/catalog/plan.hpp"
#include "src/worker/catalog/script.hpp"
#include "src/worker/device/device_report.hpp"
#include "src/worker/device/host/host_device.hpp"
#include "src/worker/device/inventory.hpp"

namespace gpubench {
namespace {

struct ListFlags {
  Script script;
  std::vector<std::string> command_line;
  Selection selection;
  std::string json_path;
};

ExitCode list(const ListFlags& flags) {
  if (!flags.script.path.empty()) {
    require_runnable(flags.script);
    bring_script_into_process(flags.script, flags.command_line);
    load_hosted_script([](const Progress&) {});
  }
  const std::vector<DeviceRecord> gpus = find_gpus().gpus;
  const Machine machine = machine_of(gpus.empty() ? std::vector{describe_host()} : gpus);
  refuse_to_lose_times("--json", flags.json_path);
  if (const auto patterns = patterns_of(flags.selection, {}); !patterns.empty()) {
    require_matches(patterns, catalogue_ids(registered_benchmarks(), machine), "of this build");
  }
  const std::vector<BenchmarkInfo> listed = list_benchmarks(flags.selection, machine);
  if (flags.json_path.empty()) {
    print_output(benchmark_list_text(listed));
  } else {
    OutputFile(flags.json_path).write(benchmark_list_json(listed));
  }
  if (const std::string note = lacking_suites_note(); !note.empty()) {
    print_note(note);
  }
  return ExitCode::done;
}

}  // namespace

Command add_list_command(CLI::App& program, std::vector<std::string> command_line) {
  const auto values = std::make_shared<ListFlags>();
  values->command_line = std::move(command_line);
  CLI::App& flags = *program.add_subcommand("list", "Show the suites, benchmarks, axes and sweeps");
  add_examples(flags, {"gpubench list --suite softmax", "gpubench list bench.py"});
  add_script_flags(flags, values->script);
  add_output_flag(flags, "--json", values->json_path,
                  "Write the list as JSON; - is standard output");
  add_selection_flags(flags, values->selection);
  return {&flags, [values] { return list(*values); }};
}

Command add_devices_command(CLI::App& program) {
  CLI::App& flags = *program.add_subcommand(
      "devices", "Show the GPUs, their sensors, and what this build supports");
  add_examples(flags, {"gpubench devices"});
  return {&flags, [] {
            print_output(devices_text());
            return ExitCode::done;
          }};
}

}  // namespace gpubench
