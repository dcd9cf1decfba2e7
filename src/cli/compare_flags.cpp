#include "src/cli/commands.hpp"
#include "src/cli/flag_values.hpp"

namespace gpubench {

CLI::Option* add_threshold_flag(CLI::App& flags, CompareOptions& options) {
  return flags
      .add_option_function<std::vector<std::string>>(
          "--threshold",
          [&](const std::vector<std::string>& thresholds) {
            for (const std::string& threshold : thresholds) {
              options.add_threshold(threshold);
            }
          },
          "The least change that counts; as REGEX=PERCENT, for the ids that match (default: 2)")
      ->type_name("PERCENT")
      ->allow_extra_args(false);
}

void add_compare_flags(CLI::App& flags, CompareOptions& options, ComparisonFormat& format) {
  using Text = const std::string&;
  const char* group = "Judging";
  add_threshold_flag(flags, options)->group(group);
  flags
      .add_option_function<std::string>(
          "--floor", [&](Text floor) { options.set_floor(floor); },
          "The least change in microseconds that counts (default: 0.5 for events)")
      ->type_name("TIME")
      ->group(group);
  add_path_flag(flags, "--accept", options.accept_path,
                "A file of accepted regressions, one to a line: PATTERN +30%")
      ->group(group);
  flags.add_flag("--strict", options.strict, "Fail on unclear cases too")->group(group);
  flags.add_flag("--allow-other-gpu", options.allow_other_gpu, "Compare across GPU models")
      ->group(group);
  add_enum_flag<ComparisonFormat>(flags, "--format", format,
                                  "How to print the comparison (default: table)")
      ->group(group);
}

}  // namespace gpubench
