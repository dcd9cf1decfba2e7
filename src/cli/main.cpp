// Reads the command line, runs one command, and turns errors into a message and an exit code.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include <gpubench/console.hpp>
#include <gpubench/detail/text.hpp>

#include "src/cli/commands.hpp"
#include "src/cli/program.hpp"
#include "src/support/interruption.hpp"
#include "src/support/launcher.hpp"
#include "src/worker/catalog/lacking_suites.hpp"
#include "src/worker/device/versions.hpp"

namespace gpubench {
namespace {

std::string full_name(const CLI::App& command) {
  const CLI::App* parent = command.get_parent();
  return (parent == nullptr ? "" : full_name(*parent) + " ") + command.get_name();
}

// CLI11 only says that an argument was not expected.
void reject_unknown_arguments(const CLI::App& command) {
  const std::vector<std::string> extras = command.remaining();
  if (extras.empty()) {
    return;
  }
  const std::string word = extras.front().substr(0, extras.front().find('='));
  const bool is_flag = word.starts_with('-');
  std::vector<std::string> known;
  if (is_flag) {
    for (const CLI::Option* option : command.get_options()) {
      known.push_back(option->get_name());
    }
    throw UsageError(fmt::format("unknown flag '{}'; {}", word, suggestion(word, known)));
  }
  for (const CLI::App* child : command.get_subcommands({})) {
    if (!child->get_group().empty()) {
      known.push_back(child->get_name());
    }
  }
  if (known.empty()) {
    throw UsageError(
        fmt::format("'{}' belongs to no flag; see {} --help", extras.front(), full_name(command)));
  }
  reject_lacking_suite(word);  // a suite may bring a command of its name
  throw UsageError(fmt::format("unknown command '{}'; {}", word, suggestion(word, known)));
}

ExitCode dispatch(int argc, char** argv) {
  CLI::App program("Times GPU kernels, checks their results, and compares runs.", "gpubench");
  program.allow_extras()->ignore_case()->require_subcommand(0, 1);
  program.set_version_flag(
      "--version",
      trimmed(fmt::format("gpubench {} {}", known_versions()["gpubench"], built_commit())));
  std::vector<Command> commands{add_list_command(program, {argv, argv + argc}),
                                add_devices_command(program),
                                add_run_command(program, {argv, argv + argc}),
                                add_tune_command(program, {argv, argv + argc}),
                                add_compare_command(program),
                                add_report_command(program),
                                add_history_command(program),
                                add_bisect_command(program),
                                add_baseline_command(program),
                                add_new_command(program),
                                add_completion_command(program),
                                add_worker_command(program)};
  std::ranges::move(add_suite_commands(program, {argv, argv + argc}), std::back_inserter(commands));
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& request_for_help) {
    program.exit(request_for_help);
    return ExitCode::done;
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string words = error.what();
    const std::size_t repeated = words.find(": At Most");
    throw UsageError(repeated == std::string::npos
                         ? words
                         : words.substr(0, repeated) + " is given more than once");
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  for (const CLI::App* level = &program; level != nullptr;) {
    reject_unknown_arguments(*level);
    const std::vector<CLI::App*> below = level->get_subcommands();
    level = below.empty() ? nullptr : below.front();
  }
  for (const Command& command : commands) {
    if (command.flags->parsed()) {
      return command.action();
    }
  }
  std::cerr << program.help();
  return ExitCode::usage;
}

ExitCode report_error(const std::exception& error, ExitCode code) {
  print_note(error.what());
  return code;
}

// Or the next file that is opened would take the place of a closed one. Writes still fail.
void fill_closed_standard_streams() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) {
      open("/dev/null", O_RDONLY);
    }
  }
}

// Allocates nothing.
[[noreturn]] void end_out_of_memory() {
  std::fputs("gpubench: out of memory; raise the limit, or use smaller files\n", stderr);
  _exit(exit_status(ExitCode::machine));
}

// Freeing a JSON document takes memory, so that error can come from a destructor.
void handle_termination() {
  try {
    if (const std::exception_ptr error = std::current_exception()) {
      std::rethrow_exception(error);
    }
  } catch (const std::bad_alloc&) {
    end_out_of_memory();
  } catch (const std::exception& error) {
    print_note(error.what());
  } catch (...) {
    print_note("an exception was not caught");
  }
  std::abort();
}

ExitCode run_and_report(int argc, char** argv) {
  fill_closed_standard_streams();
  std::set_terminate(handle_termination);
  // A closed pipe or a file size limit then shows as a failed write, which can be reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return dispatch(argc, argv);
  } catch (const Interrupted&) {
    // mpirun also ends the ranks when one of them fails.
    if (!is_launched_rank()) {
      print_note("interrupted");
    }
    return ExitCode::interrupted;
  } catch (const UsageError& error) {
    return report_error(error, ExitCode::usage);
  } catch (const std::bad_alloc&) {
    end_out_of_memory();
  } catch (const std::exception& error) {
    return report_error(error, ExitCode::machine);
  }
}

}  // namespace

int run_program(int argc, char** argv) {
  return exit_status(run_and_report(argc, argv));
}

}  // namespace gpubench

int main(int argc, char** argv) {
  return gpubench::run_program(argc, argv);
}
