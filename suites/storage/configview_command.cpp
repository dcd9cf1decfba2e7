#include <algorithm>

#include <gpubench/console.hpp>

#include "suites/storage/commands.hpp"
#include "suites/storage/location.hpp"
#include "suites/storage/overrides.hpp"
#include "suites/storage/workloads.hpp"
#include "suites/storage/yaml.hpp"

namespace gpubench::storage {
namespace {

ExitCode configview(const Arguments& arguments) {
  const std::string& accelerator = arguments["--accelerator-type"].text();
  Point settings = stock_settings(arguments["--workload"].text(), accelerator);
  for (const Value& param : arguments.all("--param")) {
    auto [key, value] = split_override(param.text());
    std::ranges::transform(key, key.begin(),
                           [](unsigned char letter) { return std::tolower(letter); });
    if (key == "dataset.data_folder" || key == "storage.storage_root") {
      location_of(value);  // refuses one that holds a key, which would be printed
    }
    settings.set(v1_key(key), value);
  }
  print_output(workload_yaml(settings, rules_for(accelerator)));
  return ExitCode::done;
}

}  // namespace

Subcommand configview_command() {
  return {"configview",
          "A workload's settings, with --param merged in and not checked",
          {workload_flag(), accelerator_flag(), param_flag()},
          configview,
          "gpubench storage configview -w unet3d -g h100"};
}

}  // namespace gpubench::storage
