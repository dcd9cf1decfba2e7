#include "src/driver/script_worker.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include <gpubench/error.hpp>

namespace gpubench {
namespace {

// Not -m, under which a file in the working folder could hide a module of the standard library.
constexpr const char* python_start = R"(import sys
sys.path[:] = filter(None, sys.path)
try:
    from gpubench._script import main
except ImportError as error:
    sys.exit(f"gpubench: {sys.executable} cannot import gpubench ({error}); install "
             "gpubench-kernels there, or name another interpreter with --python")
main())";

// Links are not followed: that would leave a virtual environment.
std::string interpreter_of(const Script& script) {
  const char* const installed_in = std::getenv("GPUBENCH_PYTHON");  // the wheel's program sets it
  std::filesystem::path python = script.python;
  if (python.empty()) {
    python = installed_in == nullptr || *installed_in == '\0' ? "python3" : installed_in;
  }
  std::error_code unreadable;
  if (!script.python.empty() && is_directory(python, unreadable)) {
    python /= "bin/python";
  }
  return python.has_parent_path() ? absolute(python) : python;
}

}  // namespace

bool is_script_name(const std::string& word) {
  return boost::iends_with(word, ".py");
}

void require_runnable(const Script& script) {
  if (access(script.path.c_str(), R_OK) != 0) {
    throw UsageError(fmt::format("cannot read {}: {}", script.path, std::strerror(errno)));
  }
  if (const std::string python = interpreter_of(script);
      python.starts_with('/') && access(python.c_str(), X_OK) != 0) {
    throw UsageError(
        fmt::format("cannot run {}: {}; name a Python interpreter, or the folder of an environment",
                    python, std::strerror(errno)));
  }
}

WorkerCommand script_command(const Script& script, const std::string& namesake,
                             const std::vector<std::string>& command_line) {
  WorkerCommand command{.program = interpreter_of(script),
                        .arguments = {"-c", python_start, script.path, namesake, script.rival},
                        .prints_stack = true};
  command.arguments.insert(command.arguments.end(), command_line.begin(), command_line.end());
  return command;
}

WorkerCommand other_worker_command(const Script& own, const std::string& other) {
  std::error_code unreadable;
  const bool is_environment =
      !own.path.empty() && (std::filesystem::is_directory(other, unreadable) ||
                            std::filesystem::path(other).filename().string().starts_with("python"));
  if (!is_script_name(other) && !is_environment) {
    return {other};
  }
  const Script script =
      is_script_name(other) ? Script{other, own.python, own.path} : Script{own.path, other};
  require_runnable(script);
  return script_command(script, own.path.empty() ? other : own.path);
}

void continue_in_python(const Script& script, const std::vector<std::string>& command_line) {
  WorkerCommand command = script_command(script, script.path, command_line);
  std::vector<char*> words{command.program.data()};
  std::ranges::transform(command.arguments, std::back_inserter(words),
                         [](std::string& word) { return word.data(); });
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  throw MachineError(fmt::format("cannot run {}: {}; name a Python interpreter with --python",
                                 command.program, std::strerror(errno)));
}

}  // namespace gpubench
