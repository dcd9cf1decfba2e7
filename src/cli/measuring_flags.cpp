#include "src/cli/measuring_flags.hpp"

#include <iomanip>
#include <sstream>

#include "src/cli/commands.hpp"
#include "src/cli/flag_values.hpp"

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

}  // namespace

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

void add_worker_flags(CLI::App& flags, RunOptions& options) {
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
  add_number_flag(flags, "--case-timeout", seconds, real_into(options.case_timeout_s),
                  "Fail a case that takes longer (default: 120 s without progress)");
}

}  // namespace gpubench
