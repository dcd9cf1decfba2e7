// Flags whose values are read as users type them, and refused with the cause.
#pragma once

#include <CLI/CLI.hpp>

#include <functional>
#include <string>

#include <gpubench/value.hpp>

namespace gpubench {

struct NumberRule {
  const char* kind;  // in the help: N, SECONDS
  double min;
  double max;
  bool is_whole = false;
  const char* unit = "";  // may follow the number
};

CLI::Option* add_number_flag(CLI::App& flags, const std::string& name, const NumberRule& rule,
                             std::function<void(const Value&)> store, const std::string& help);

CLI::Option* add_choice_flag(CLI::App& flags, const std::string& name,
                             const std::vector<std::string>& choices,
                             std::function<void(std::size_t)> store, const std::string& help);

template <class Enum>
CLI::Option* add_enum_flag(CLI::App& flags, const std::string& name, auto& target,
                           const std::string& help) {
  constexpr auto names = names_of(Enum{});
  return add_choice_flag(
      flags, name, {names.begin(), names.end()},
      [&target](std::size_t index) { target = static_cast<Enum>(index); }, help);
}

// An empty path, as from an unset shell variable, would silently switch the flag off.
CLI::Option* add_path_flag(CLI::App& flags, const std::string& name, std::string& path,
                           const std::string& help);

// For a file of results or a report. It refuses a source file that exists, since `--json bench.py`
// with the output's name forgotten would replace the script.
CLI::Option* add_output_flag(CLI::App& flags, const std::string& name, std::string& path,
                             const std::string& help);

}  // namespace gpubench
