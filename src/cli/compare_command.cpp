#include <future>
#include <memory>
#include <set>

#include <gpubench/console.hpp>

#include "src/analysis/between.hpp"
#include "src/analysis/file_selection.hpp"
#include "src/analysis/pattern_use.hpp"
#include "src/cli/commands.hpp"
#include "src/cli/help_examples.hpp"
#include "src/driver/accept_file.hpp"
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

// A file is never its own baseline. Where one side lies within the other, the larger goes without
// it.
void separate(std::vector<Results>& base, std::vector<Results>& next) {
  const auto identities = [](const std::vector<Results>& side) {
    std::set<std::string> all;
    std::ranges::transform(side, std::inserter(all, all.end()),
                           [](const Results& file) { return identity_of(file.source); });
    return all;
  };
  const std::set<std::string> of_base = identities(base);
  const std::set<std::string> of_next = identities(next);
  if (of_base == of_next) {
    throw UsageError("BASE and NEW are the same files, so nothing would be compared");
  }
  const bool next_holds_base = std::ranges::includes(of_next, of_base);
  std::erase_if(next_holds_base ? next : base, [&](const Results& file) {
    const bool is_shared = (next_holds_base ? of_base : of_next).contains(identity_of(file.source));
    if (is_shared) {
      print_note(file.source + " is on both sides, and counts as " +
                 (next_holds_base ? "BASE" : "NEW"));
    }
    return is_shared;
  });
}

ExitCode compare_files(CompareFlags flags) {
  if (flags.base.empty() || flags.next.empty() == flags.between.empty()) {
    throw UsageError(
        "write gpubench compare BASE NEW, or gpubench compare FILE --between AXIS=A,B");
  }
  // Parsing takes most of the time, so both sides are read at once.
  auto next_being_read = std::async(
      [&] { return flags.next.empty() ? std::vector<Results>{} : read_result_files(flags.next); });
  std::vector<Results> base = read_result_files(flags.base);
  std::vector<Results> next = next_being_read.get();
  separate(base, next);
  Files all = files_of(base);
  const std::string& accept_path = flags.options.accept_path;
  flags.options.acceptances =
      with_spent_marked(read_acceptances(accept_path), accept_path,
                        flags.between.empty() ? all : Files{}, files_of(next));
  std::ranges::copy(files_of(next), std::back_inserter(all));
  require_matches_in_files(all, flags.selection, flags.options);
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
  add_examples(flags, {"gpubench compare base.json new.json",
                       "gpubench compare results.json --between variant=cudnn,tuned"});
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
