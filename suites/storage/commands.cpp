#include "suites/storage/commands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <gpubench/console.hpp>
#include <gpubench/detail/launcher.hpp>
#include <gpubench/detail/text.hpp>

#include "suites/storage/checksums.hpp"
#include "suites/storage/gather.hpp"
#include "suites/storage/overrides.hpp"
#include "suites/storage/s3_settings.hpp"
#include "suites/storage/training.hpp"
#include "suites/storage/workloads.hpp"

namespace gpubench::storage {
namespace {

using enum Flag::Use;
using enum Value::Kind;

bool is_host_name(const std::string& name) {
  return !name.empty() && name.front() != '-' &&
         std::ranges::all_of(name, [](unsigned char letter) {
           return std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_' ||
                  letter == '@';
         });
}

GPUBENCH_COMMANDS(
    "storage",
    "Can this storage feed N accelerators? Can it take their checkpoints? As MLPerf Storage",
    {datasize_command(), datagen_command(), run_command(), configview_command(),
     reportgen_command(), checkpoint_command(), cleanup_command()});

}  // namespace

Flag workload_flag() {
  return {"-w,--workload", "The model being trained", required, text, {.choices = models}};
}

Flag accelerator_flag() {
  return {"-g,--accelerator-type",
          "Sets the time of a step, and the rules: v3.0 for b200 and mi355, else v1.0",
          required,
          text,
          {.choices = accelerator_types}};
}

Flag accelerators_flag() {
  return {"-n,--num-accelerators", "Over all hosts", required, integer, {1, max_accelerators}};
}

Flag param_flag() {
  return {"-p,--param", "KEY=VALUE, such as dataset.num_files_train=3500", repeated};
}

Flag hosts_flag() {
  return {"-s,--hosts", "Separated by commas; any but this one are reached by mpirun (this one)"};
}

Flag category_flag() {
  return {"-c,--category",
          "What --param may change (default: closed)",
          optional,
          text,
          {.choices = categories}};
}

Config config_of(const Arguments& arguments) {
  const std::string category = arguments.value_or("--category", "closed").text();
  std::vector<std::string> texts;
  std::ranges::transform(arguments.all("--param"), std::back_inserter(texts), &Value::text);
  return {arguments["--workload"].text(), arguments["--accelerator-type"].text(), category,
          read_overrides(category, texts)};
}

fs::path results_folder_of(const Arguments& arguments) {
  const std::string& typed = arguments["--results-dir"].text();
  if (is_s3(typed)) {
    throw UsageError("--results-dir must be a folder of this host; only data may lie in S3");
  }
  return location_of(typed);
}

std::vector<std::string> hosts_of(const Arguments& arguments, std::int64_t work_items) {
  const std::string typed = arguments.value_or("--hosts", "localhost").text();
  std::vector<std::string> hosts = split_unescaped(typed, ',');
  for (std::int64_t number = 0; std::string& host : hosts) {
    const std::int64_t share = share_of(work_items, number++, std::ssize(hosts));
    const std::size_t colon = host.find(':');
    if (colon != std::string::npos && read_value("a host's count of slots", host.substr(colon + 1),
                                                 integer, {1, max_accelerators})
                                              .integer() < share) {
      throw UsageError(
          fmt::format("--hosts: the work is shared evenly, so '{}' would get {}", host, share));
    }
    host = trimmed(host.substr(0, colon));
    if (!is_host_name(host)) {
      throw UsageError(
          fmt::format("--hosts '{}': write names or IPv4 addresses, separated by commas", typed));
    }
  }
  return hosts;
}

ExitCode on_hosts(const std::vector<std::string>& hosts, const Arguments& arguments,
                  const std::function<ExitCode(const Ranks&)>& work) {
  if (const auto problem = checksum_library().problem()) {
    throw MachineError(*problem);
  }
  if (!is_under_launcher() && arguments.has("--hosts") &&
      (hosts.size() > 1 || !is_this_host(hosts.front()))) {
    return run_on_hosts(hosts, arguments.command_line, s3_variables_in_use());
  }
  return work(*join_ranks());
}

std::unique_ptr<Store> open_store_on_each(const Ranks& ranks, const fs::path& root,
                                          Progress& progress) {
  std::unique_ptr<Store> store = ranks.is_first() ? open_store(root, progress) : nullptr;
  ranks.barrier();
  return store ? std::move(store) : open_store(root, progress);
}

std::function<void(const std::string&)> progress_on_root(const Ranks& ranks) {
  return [&ranks](const std::string& line) { show_progress(ranks.is_first() ? line : ""); };
}

}  // namespace gpubench::storage
