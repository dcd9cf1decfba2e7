#include <future>
#include <memory>

#include <gpubench/console.hpp>

#include "src/analysis/between.hpp"
#include "src/analysis/file_selection.hpp"
#include "src/cli/commands.hpp"
#include "src/io/result_files.hpp"
#include "src/support/output_file.hpp"

namespace gpubench {
namespace {

struct CompareFlags {
  std::string base;
  std::string next;
  std::string between;
  Selection selection;
  CompareOptions options;
  ComparisonFormat format = ComparisonFormat::table;
};

ExitCode compare_files(const CompareFlags& flags) {
  if (flags.base.empty() || flags.next.empty() == flags.between.empty()) {
    throw UsageError(
        "write gpubench compare BASE NEW, or gpubench compare FILE --between AXIS=A,B");
  }
  // Parsing takes most of the time, so both sides are read at once.
  auto next_being_read = std::async(
      [&] { return flags.next.empty() ? std::vector<Results>{} : read_result_files(flags.next); });
  std::vector<Results> base = read_result_files(flags.base);
  std::vector<Results> next = next_being_read.get();
  keep_selected({&base, &next}, flags.selection);
  const Comparison comparison = flags.between.empty()
                                    ? compare(base, next, flags.options)
                                    : compare_between(base, flags.between, flags.options);
  print_output(render_comparison(comparison, flags.format));
  return comparison.exit_code();
}

}  // namespace

Command add_compare_command(CLI::App& program) {
  const auto values = std::make_shared<CompareFlags>();
  CLI::App& flags = *program.add_subcommand("compare", "Judge new results against a baseline");
  flags.add_option("BASE", values->base, "A result file, or a folder of shards or repeated runs");
  flags.add_option("NEW", values->next, "The same, for the build that is judged");
  flags.add_option("--between", values->between, "Compare two values of an axis within BASE")
      ->type_name("AXIS=A,B");
  flags.add_flag("--subset", values->options.subset,
                 "NEW is part of a run: absent cases and shards are no fault");
  add_compare_flags(flags, values->options, values->format);
  add_selection_flags(flags, values->selection);
  return {&flags, [values] { return compare_files(*values); }};
}

}  // namespace gpubench
