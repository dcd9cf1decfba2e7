#include <fmt/format.h>

#include <gpubench/console.hpp>
#include <gpubench/detail/host_threads.hpp>
#include <gpubench/detail/text.hpp>
#include <gpubench/detail/units.hpp>

#include "suites/storage/commands.hpp"
#include "suites/storage/datagen.hpp"
#include "suites/storage/dataset.hpp"
#include "suites/storage/file_system.hpp"
#include "suites/storage/file_writer.hpp"
#include "suites/storage/reporting.hpp"
#include "suites/storage/yaml.hpp"

namespace gpubench::storage {
namespace {

int threads_of(const Arguments& arguments, const Ranks& ranks) {
  if (!arguments.has("--num-parallel")) {
    return std::clamp(host_threads(), 4, 32);
  }
  return static_cast<int>(arguments["--num-parallel"].integer() + ranks.count() - 1) /
         ranks.count();
}

ExitCode datagen(const Arguments& arguments) {
  const Config config = config_of(arguments);
  const auto hosts = hosts_of(arguments, arguments.value_or("--num-parallel", 1).integer());
  return on_hosts(hosts, arguments, [&](const Ranks& ranks) {
    if (ranks.is_first() && arguments.has("--results-dir")) {
      const fs::path folder = results_folder_of(arguments);
      make_folder(folder);
      write_file(folder / "datagen_config.yaml", workload_yaml(config.settings, config.rules));
    }
    Progress progress(progress_on_root(ranks));
    const std::unique_ptr<Store> store = open_store_on_each(ranks, config.root, progress);
    const Generated made = generate(config, *store, ranks, threads_of(arguments, ranks), progress);
    if (ranks.is_first()) {
      // What else lies in the folder would otherwise show only at the first run.
      for (const std::string& warning : find_dataset(config, *store, progress).warnings) {
        print_note("warning: " + warning);
      }
      const auto bytes = static_cast<double>(made.bytes);
      print_output(fmt::format(
          "Generated {} of {} files in {}: {}, synced, in {:.2f} s ({:.1f} "
          "MiB/s){}\nGeneration done\n",
          made.files, config.files, printable(config.root.string()), bytes_text(bytes),
          made.seconds, bytes / 0x1p20 / made.seconds,
          is_s3(config.root) ? ", with " + count_text(made.retries, "retry", "retries") : ""));
    }
    return ExitCode::done;
  });
}

}  // namespace

Subcommand datagen_command() {
  return {"datagen",
          "Write a dataset, or finish one",
          {hosts_flag(),
           workload_flag(),
           accelerator_flag(),
           {"-n,--num-parallel",
            "Writing threads over all hosts (4 to 32 on each, by its cores)",
            Flag::Use::optional,
            Value::Kind::integer,
            {1, 4096}},
           category_flag(),
           {"-r,--results-dir", "Where to note the settings"},
           param_flag()},
          datagen,
          "gpubench storage datagen -w unet3d -g h100 -p dataset.data_folder=/mnt/data"};
}

}  // namespace gpubench::storage
