// The commands. Each adds its flags to the parser, and the action that runs once they are read.
#pragma once

#include <CLI/CLI.hpp>

#include <functional>
#include <string>
#include <vector>

#include <gpubench/error.hpp>

#include "src/driver/script_worker.hpp"
#include "src/model/selection.hpp"
#include "src/report/comparison_output.hpp"

namespace gpubench {

struct Command {
  CLI::App* flags;
  std::function<ExitCode()> action;
};

void add_selection_flags(CLI::App& flags, Selection& selection);
CLI::Option* add_threshold_flag(CLI::App& flags, CompareOptions& options);
void add_compare_flags(CLI::App& flags, CompareOptions& options, ComparisonFormat& format);
void add_script_flags(CLI::App& flags, Script& script);

// If there is a script, and this process is not its interpreter, has that run the command instead.
void bring_script_into_process(const Script& script, const std::vector<std::string>& command_line);

Command add_list_command(CLI::App& program, std::vector<std::string> command_line);
Command add_devices_command(CLI::App& program);
Command add_run_command(CLI::App& program, std::vector<std::string> command_line);
Command add_tune_command(CLI::App& program, std::vector<std::string> command_line);
Command add_compare_command(CLI::App& program);
Command add_report_command(CLI::App& program);
Command add_history_command(CLI::App& program);
Command add_bisect_command(CLI::App& program);
Command add_baseline_command(CLI::App& program);
Command add_new_command(CLI::App& program);
Command add_completion_command(CLI::App& program);
Command add_worker_command(CLI::App& program);
std::vector<Command> add_suite_commands(CLI::App& program,
                                        const std::vector<std::string>& command_line);

}  // namespace gpubench
