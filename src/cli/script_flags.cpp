#include "src/cli/commands.hpp"
#include "src/cli/flag_values.hpp"
#include "src/worker/catalog/script.hpp"

namespace gpubench {

void add_script_flags(CLI::App& flags, Script& script) {
  // Any other word is left over, and reported as such.
  flags.validate_positionals();
  CLI::Option* file =
      flags.add_option("FILE.py", script.path, "Use this script's benchmarks; by default, all")
          ->type_name("")
          ->check([](const std::string& word) { return is_script_name(word) ? "" : "no script"; });
  add_path_flag(flags, "--python", script.python,
                "The script's interpreter or environment (default: gpubench's own, or python3)")
      ->type_name("PATH")
      ->needs(file);
}

void bring_script_into_process(const Script& script, const std::vector<std::string>& command_line) {
  if (!script.path.empty() && !hosts_script()) {
    continue_in_python(script, command_line);
  }
}

}  // namespace gpubench
