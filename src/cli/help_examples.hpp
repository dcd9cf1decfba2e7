// The examples that end a command's --help.
#pragma once

#include <CLI/CLI.hpp>

#include <string>
#include <vector>

namespace gpubench {

// Each is a whole command line. Add a command's subcommands first, or they inherit its examples.
inline void add_examples(CLI::App& command, const std::vector<std::string>& examples) {
  const std::string heading = examples.size() == 1 ? "Example:" : "Examples:";
  command.footer(heading + "\n  " + CLI::detail::join(examples, "\n  "));
}

}  // namespace gpubench
