// MLPerf's benchmark.sh computes in decimals and rounds down at each step, which integers do
// exactly. v3.0 rounds the count of samples up.
#include <fmt/format.h>

#include <cmath>

#include <gpubench/console.hpp>

#include "suites/storage/commands.hpp"

namespace gpubench::storage {
namespace {

__int128 scaled_integer(double value, double parts) {
  return std::llround(value * parts);
}

ExitCode datasize(const Arguments& arguments) {
  const Config config = config_of(arguments);
  const __int128 accelerators = arguments["--num-accelerators"].integer();
  const __int128 record_hundredths = scaled_integer(config.record_bytes, 100);
  const __int128 memory_billionths =
      scaled_integer(arguments["--client-host-memory-in-gb"].real(), 1e9) *
          arguments["--num-client-hosts"].integer()
      << 30;
  const __int128 record_billionths = record_hundredths * 10'000'000;
  const __int128 rounding = config.rules == Rules::v3 ? record_billionths - 1 : 0;
  const __int128 samples =
      std::max(accelerators * min_rule_steps * config.batch,
               (times_memory * memory_billionths + rounding) / record_billionths);
  const __int128 steps = samples / config.batch / accelerators;
  const __int128 minutes =
      steps * config.epochs * scaled_integer(config.compute_s, 1e5) / 6'000'000;
  print_output(fmt::format(
      "The benchmark will run for approx {0} minutes(best case)\n"
      "Minimum {1} files are required which will consume {2} GB of storage\n"
      "{3:-<46}\n"
      "Set --param dataset.num_files_train={1} with gpubench storage datagen/run commands\n",
      minutes, samples / config.samples_per_file, samples * record_hundredths / 100 >> 30, ""));
  return ExitCode::done;
}

}  // namespace

Subcommand datasize_command() {
  using enum Flag::Use;
  return {
      "datasize",
      "The smallest dataset that the rules allow",
      {workload_flag(),
       accelerator_flag(),
       accelerators_flag(),
       {"-c,--num-client-hosts", "How many hosts read", required, Value::Kind::integer, {1, 1e6}},
       {"-m,--client-host-memory-in-gb",
        "Each one's memory, in GiB",
        required,
        Value::Kind::real,
        {0.001, 1e6}}},
      datasize,
      "gpubench storage datasize -w unet3d -g h100 -n 8 -c 2 -m 128"};
}

}  // namespace gpubench::storage
