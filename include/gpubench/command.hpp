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

struct Flag {
  enum class Use { optional, required, repeated, without_value };

  std::string names;  // "-w,--workload"; the last is its key in Arguments
  std::string help;
  Use use = Use::optional;
  Value::Kind kind = Value::Kind::text;
  Domain domain{};
};

struct Arguments {
  std::vector<std::string> command_line;
  std::map<std::string, Values> given;

  bool has(const std::string& flag) const { return given.contains(flag); }
  const Value& operator[](const std::string& flag) const { return given.at(flag).front(); }
  Values all(const std::string& flag) const { return has(flag) ? given.at(flag) : Values{}; }
  Value value_or(const std::string& flag, const Value& other) const {
    return has(flag) ? (*this)[flag] : other;
  }
};

struct Subcommand {
  std::string name;
  std::string summary;
  std::vector<Flag> flags;
  std::function<ExitCode(const Arguments&)> action;  // may throw UsageError or MachineError
};

// Register with GPUBENCH_COMMANDS.
class CommandGroup {
 public:
  CommandGroup(std::string name, std::string summary, std::vector<Subcommand> commands);
};

// Writes a result file with one case of a registered benchmark, for work that a command did by
// itself. `report` stands in for the body. The axes that `params` lacks take their defaults.
void save_result(const std::string& path, const Arguments& arguments, const std::string& benchmark,
                 const Point& params, const Benchmark::Body& report);

}  // namespace gpubench

#define GPUBENCH_COMMANDS(...) static const ::gpubench::CommandGroup gpubench_commands(__VA_ARGS__)
