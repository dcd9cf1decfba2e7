// Commands that a suite adds to the program, as in `gpubench GROUP NAME --flag VALUE`.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <gpubench/benchmark.hpp>
#include <gpubench/detail/file_names.hpp>
#include <gpubench/error.hpp>

namespace gpubench {

// Reads `typed` as --set would for an axis whose values are of this kind. Throws UsageError.
Value read_value(const std::string& name, const std::string& typed, Value::Kind kind,
                 const Domain& domain);

// A flag of a command. Its value is read as one of an axis of this kind and domain would be.
struct Flag {
  enum class Use { optional, required, repeated, without_value };

  std::string names;  // "-w,--workload"; the last is its key in Arguments
  std::string help;
  Use use = Use::optional;
  Value::Kind kind = Value::Kind::text;
  Domain domain{};
};

// What the user typed. `given` holds the values of each flag under its long name, such as
// "--workload".
struct Arguments {
  std::vector<std::string> command_line;
  std::map<std::string, Values> given;

  bool has(const std::string& flag) const { return given.contains(flag); }

  // The flag's first value. Throws std::out_of_range if it was not given.
  const Value& operator[](const std::string& flag) const { return given.at(flag).front(); }

  // Every value of a repeated flag; none if it was not given.
  Values all(const std::string& flag) const { return has(flag) ? given.at(flag) : Values{}; }

  // The flag's first value, or `other`.
  Value value_or(const std::string& flag, const Value& other) const {
    return has(flag) ? (*this)[flag] : other;
  }
};

// One command. What `action` returns is the program's exit code.
struct Subcommand {
  std::string name;
  std::string summary;
  std::vector<Flag> flags;
  std::function<ExitCode(const Arguments&)> action;  // may throw UsageError or MachineError
  std::string example{};                             // a whole command line, for --help
};

// Commands under one first word, such as `storage`. Use GPUBENCH_COMMANDS() for it.
class CommandGroup {
 public:
  CommandGroup(std::string name, std::string summary, std::vector<Subcommand> commands);
};

// Writes a result file with one case of a registered benchmark, for work that a command did by
// itself. `report` stands in for the body. The axes that `params` lacks take their defaults.
void save_result(const std::string& path, const Arguments& arguments, const std::string& benchmark,
                 const Point& params, const Benchmark::Body& report);

}  // namespace gpubench

// GPUBENCH_COMMANDS("group", "Its summary", {first_command, second_command}); once in a file.
#define GPUBENCH_COMMANDS(...) static const ::gpubench::CommandGroup gpubench_commands(__VA_ARGS__)
