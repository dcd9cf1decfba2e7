// The suite's commands, and the flags that they share.
#pragma once

#include <gpubench/command.hpp>
#include <gpubench/ranks.hpp>

#include "suites/storage/config.hpp"
#include "suites/storage/store.hpp"

namespace gpubench::storage {

Subcommand datasize_command();
Subcommand datagen_command();
Subcommand run_command();
Subcommand configview_command();
Subcommand reportgen_command();
Subcommand checkpoint_command();
Subcommand cleanup_command();

Flag workload_flag();
Flag accelerator_flag();
Flag accelerators_flag();
Flag param_flag();
Flag hosts_flag();
Flag category_flag();

// Throws UsageError.
Config config_of(const Arguments& arguments);
fs::path results_folder_of(const Arguments& arguments);

// One entry for each process. Throws UsageError if a host's slots are fewer than its share.
std::vector<std::string> hosts_of(const Arguments& arguments, std::int64_t work_items);

// Calls `work` here if this is the only host, or one of mpirun's ranks, and else starts mpirun.
ExitCode on_hosts(const std::vector<std::string>& hosts, const Arguments& arguments,
                  const std::function<ExitCode(const Ranks&)>& work);

// The first rank goes first, so that an error which all would have is reported once.
std::unique_ptr<Store> open_store_on_each(const Ranks& ranks, const fs::path& root,
                                          Progress& progress);

// Shows progress on rank 0. On the other ranks it only checks for an interruption.
std::function<void(const std::string&)> progress_on_root(const Ranks& ranks);

}  // namespace gpubench::storage
