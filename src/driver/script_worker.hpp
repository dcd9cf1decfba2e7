// Workers for benchmarks in Python: the user's interpreter, which imports gpubench and the script.
#pragma once

#include <string>
#include <vector>

#include "src/driver/worker_process.hpp"

namespace gpubench {

struct Script {
  std::string path;     // empty for the benchmarks that are linked in
  std::string python;   // --python: an interpreter, or the folder of an environment
  std::string rival{};  // the script that it is compared with, whose modules it must not import
};

bool is_script_name(const std::string& word);

// Throws UsageError if the script or the interpreter is not there.
void require_runnable(const Script& script);

// The interpreter as a gpubench program that has the script's benchmarks, and these arguments.
// Those that name no suite belong to that of the file `namesake`.
WorkerCommand script_command(const Script& script, const std::string& namesake,
                             const std::vector<std::string>& command_line = {"gpubench",
                                                                             worker_command});

// What --against names: another script, another environment for this one, or a program.
WorkerCommand other_worker_command(const Script& own, const std::string& other);

// Replaces this process, for commands that need the benchmarks in their own.
[[noreturn]] void continue_in_python(const Script& script,
                                     const std::vector<std::string>& command_line);

}  // namespace gpubench
