#include <fmt/format.h>

#include <iomanip>
#include <iostream>
#include <memory>
#include <sstream>

#include <gpubench/detail/text.hpp>

#include "src/cli/commands.hpp"
#include "src/cli/flag_values.hpp"
#include "src/driver/run.hpp"
#include "src/driver/worker_process.hpp"
#include "src/protocol/messages.hpp"
#include "src/support/held_output.hpp"
#include "src/support/launcher.hpp"
#include "src/worker/catalog/listing.hpp"
#include "src/worker/serve.hpp"

namespace gpubench {
namespace {

constexpr NumberRule seconds{"SECONDS", 0.001, 1e6, false, "s"};
constexpr NumberRule celsius{"C", 0, 120, false, "C"};

auto real_into(auto& target) {
  return [&target](const Value& number) { target = number.real(); };
}

auto integer_into(auto& target) {
  return [&target](const Value& number) { target = number.integer(); };
}

void add_plan_flags(CLI::App& flags, RunOptions& options) {
  Selection& selection = options.selection;
  add_selection_flags(flags, selection);
  flags.option_defaults()->group("Selection");
  flags.add_option("--cache", selection.cache, "The state of L2 before each call (default: cold)")
      ->type_name("cold|hot|both");
  flags.add_option("--shard", selection.shard, "One of N fixed parts of the selection")
      ->type_name("I/N");
  flags
      .add_option("--device", options.device,
                  "Where to run; also GPU indices, such as 0,2 (default: auto)")
      ->type_name("auto|gpu|host");
}

void add_sampling_flags(CLI::App& flags, Settings& settings) {
  Sampling& sampling = settings.sampling;
  flags.option_defaults()->group("Measuring");
  add_enum_flag<TimerChoice>(
      flags, "--timer", settings.timer,
      "Device events, CUPTI's records, or many calls in one graph (default: events)");
  add_enum_flag<PowerPolicy>(
      flags, "--power", settings.power,
      "Time heavy kernels on a rested card, or at its power cap (default: burst)");
  add_number_flag(flags, "--warmup", {"N", 0, max_samples, true}, integer_into(sampling.warmup),
                  "Exactly this many warm-up calls (default: until times and clocks settle)");
  add_number_flag(flags, "--iters", {"N", 1, max_samples, true}, integer_into(sampling.iters),
                  "Exactly this many samples");
  add_enum_flag<StopRule>(flags, "--stop", sampling.stop,
                          "The stopping rule: ours, primbench's or nvbench's (default: ci)");
  add_number_flag(flags, "--noise", {"PERCENT", 0.001, 100, false, "%"},
                  real_into(sampling.noise_percent),
                  "How closely the median must be known (default: 1)");
  add_number_flag(flags, "--max-time", seconds, real_into(sampling.max_time_s),
                  "The longest that a case is sampled (default: 2)");
  add_number_flag(flags, "--seed", {"N", 0, 0x1p53, true}, integer_into(settings.seed),
                  "The seed of the random inputs (default: 42)");
  add_number_flag(flags, "--eviction-bytes", {"BYTES", 1024, 0x1p36, true},
                  integer_into(settings.eviction_bytes),
                  "How much is read to make the cache cold (default: a few times its size)");
  flags.add_flag("--energy", settings.energy, "Also measure joules per call, in a loop of its own");
}

void add_thermal_flags(CLI::App& flags, ThermalSettings& thermal) {
  flags.option_defaults()->group("Thermal gate");
  add_enum_flag<ThermalMode>(
      flags, "--thermal", thermal.mode,
      "Wait for a fit card, then warn; exit 3 instead; or never wait (default: auto)");
  add_number_flag(flags, "--min-gpu-temp", celsius, real_into(thermal.min_temperature_c),
                  "Heat the card to this");
  add_number_flag(flags, "--max-gpu-temp", celsius, real_into(thermal.max_temperature_c),
                  "Wait until it has cooled to this");
  add_number_flag(flags, "--thermal-timeout", {"SECONDS", 0, 1e6, false, "s"},
                  real_into(thermal.timeout_s),
                  "The longest that a case waits at the gate (default: 30)");
}

void add_mode_flags(CLI::App& flags, RunOptions& options) {
  flags.option_defaults()->group("Modes");
  CLI::Option* check_only = flags.add_flag_callback(
      "--check-only", [&] { options.settings.mode = Mode::check_only; },
      "Check, and take no times");
  flags.add_flag_callback(
      "--no-check", [&] { options.settings.check = false; }, "Time without checking");
  const auto profile = [&] {
    options.settings.mode = Mode::profile;
    options.in_process = true;
  };
  flags
      .add_flag_callback("--profile", profile,
                         "Call each body once, between profiler start and stop")
      ->excludes(check_only);
  flags.add_flag("--dry-run", options.dry_run, "List the planned cases, and run none");
  flags.add_flag("--resume", options.resume, "Finish the run that --json holds");
  flags.add_flag("--in-process", options.in_process, "Use no worker process, for debuggers");
  const auto read_launcher = [&](const std::string& command) {
    std::istringstream words(command);
    for (std::string word; words >> std::quoted(word);) {
      options.launcher.push_back(word);
    }
    if (options.launcher.empty()) {
      throw UsageError("--launcher needs a command, such as 'mpirun --hostfile hosts'");
    }
  };
  flags
      .add_option_function<std::string>(
          "--launcher", read_launcher, "Starts MPI processes, with its arguments (default: mpirun)")
      ->type_name("COMMAND");
  flags.add_flag("--alone", options.alone, "Under mpirun or srun, run as a single process");
  flags.add_flag("--fail-on-skip", options.fail_on_skip, "Exit 1 if any case is skipped");
  add_number_flag(flags, "--case-timeout", seconds, real_into(options.case_timeout_s),
                  "Fail a case that takes longer (default: 120 s without progress)");
}

void add_output_flags(CLI::App& flags, RunOptions& options) {
  flags.option_defaults()->group("Output");
  add_path_flag(flags, "--json", options.json_path, "Save the results; - is standard output");
  add_path_flag(flags, "--csv", options.csv_path, "Save the results as one row per case");
  add_path_flag(flags, "--peer-csv", options.peer_csv_path,
                "Write CSV as the suite's original benchmark does");
  flags
      .add_option("--reference", options.selection.reference,
                  "The value that the table's ratios are against")
      ->type_name("AXIS=VALUE");
  const auto read_labels = [&](const std::vector<std::string>& labels) {
    for (const std::string& label : labels) {
      const auto halves = split_assignment(label);
      if (!halves) {
        throw UsageError(fmt::format("--label '{}': write KEY=VALUE", label));
      }
      options.labels[halves->first] = halves->second;
    }
  };
  flags
      .add_option_function<std::vector<std::string>>("--label", read_labels,
                                                     "Stored with the results")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_gate_flags(CLI::App& flags, RunOptions& options) {
  flags.option_defaults()->group("Judging");
  add_path_flag(flags, "--baseline", options.baseline_path,
                "Judge the run against this file or folder");
  add_path_flag(flags, "--against", options.other_program,
                "Judge it against another gpubench, run in turns")
      ->type_name("PROGRAM");
  add_path_flag(flags, "--against-json", options.other_json_path, "Save that program's results");
  add_compare_flags(flags, options.compare, options.format);
  flags.callback([&] {
    for (const char* flag :
         {"--threshold", "--floor", "--accept", "--strict", "--allow-other-gpu", "--format"}) {
      options.has_compare_flags = options.has_compare_flags || flags.count(flag) > 0;
    }
  });
}

ExitCode run_selection(RunOptions options) {
  if (options.selection.names_nothing()) {
    std::cerr << suites_text() << '\n';
    throw UsageError("say what to run, as in: gpubench run --suite NAME; 'gpubench list' has more");
  }
  const HeldOutput held;
  if (options.alone) {
    forget_outer_launcher();
  }
  if (launched_processes() > 1) {
    options.is_under_launcher = options.in_process = true;
    return serve_under_launcher(options.command, [&](std::unique_ptr<Connection> ranks) {
      return run(options, std::move(ranks));
    });
  }
  return run(options, options.in_process
                          ? connect_in_process()
                          : connect_to_process(own_worker_command(), options.launcher));
}

}  // namespace

Command add_run_command(CLI::App& program, std::vector<std::string> command_line) {
  const auto options = std::make_shared<RunOptions>();
  options->command = std::move(command_line);
  CLI::App& flags = *program.add_subcommand("run", "Check and time the selected cases");
  add_plan_flags(flags, *options);
  add_output_flags(flags, *options);
  add_sampling_flags(flags, options->settings);
  add_thermal_flags(flags, options->settings.thermal);
  add_mode_flags(flags, *options);
  add_gate_flags(flags, *options);
  return {&flags, [options] { return run_selection(*options); }};
}

Command add_worker_command(CLI::App& program) {
  CLI::App* flags = program.add_subcommand(worker_command)->group("");
  const CLI::Option* as_rank = flags->add_flag(rank_flag);
  return {flags, [as_rank]() -> ExitCode { serve_as_worker(as_rank->count() > 0); }};
}

}  // namespace gpubench
