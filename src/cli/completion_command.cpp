// Bash completion: the script, and the words that it asks for.
#include <memory>
#include <set>

#include <gpubench/console.hpp>
#include <gpubench/detail/text.hpp>

#include "src/cli/commands.hpp"
#include "src/cli/flag_values.hpp"
#include "src/cli/help_examples.hpp"
#include "src/worker/catalog/registry.hpp"

namespace gpubench {
namespace {

constexpr const char* completion_script =
#include "completion_script.inc"
    ;

using Words = std::vector<std::string>;
using Completions = std::set<std::string>;

// Of the suites and benchmarks that the line names, or else all.
Catalog benchmarks_named_in(const Words& words) {
  Catalog named = registered_benchmarks();
  for (const std::string flag : {"--suite", "--benchmark"}) {
    Words names;
    for (std::size_t i = 1; i < words.size(); ++i) {
      if (words[i - 1] == flag) {
        std::ranges::copy(split_unescaped(words[i], ','), std::back_inserter(names));
      }
    }
    std::erase_if(named, [&](const Definition* benchmark) {
      return !names.empty() && std::ranges::none_of(names, [&](const std::string& name) {
        return same_name(name, flag == "--suite" ? benchmark->suite : benchmark->name) ||
               same_name(name, benchmark->full_name());
      });
    });
  }
  return named;
}

void offer_axes(const Definition& benchmark, const std::string& typed, Completions& offers) {
  const std::size_t equals = typed.find('=');
  if (equals == std::string::npos) {
    for (const Axis& axis : benchmark.axes) {
      offers.insert(axis.name + "=");
    }
  } else if (const Axis* axis = benchmark.find_axis(typed.substr(0, equals));
             axis != nullptr && !axis->domain.any_text) {
    const std::string earlier = typed.substr(0, typed.find_last_of("=,") + 1);
    for (const Value& value :
         axis->domain.choices.empty() ? axis->defaults : axis->domain.choices) {
      offers.insert(earlier + value.spelled());
    }
  }
}

Completions names_for(const std::string& flag, const Words& before, const std::string& typed) {
  Completions offers;
  const std::string earlier = typed.substr(0, typed.rfind(',') + 1);
  for (const Definition* benchmark : benchmarks_named_in(flag == "--suite" ? Words{} : before)) {
    if (flag == "--suite") {
      offers.insert(earlier + benchmark->suite);
    } else if (flag == "--benchmark") {
      offers.insert(earlier + (typed.find('/') == std::string::npos ? benchmark->name
                                                                    : benchmark->full_name()));
    } else if (flag == "--sweep") {
      for (const NamedSweep& sweep : benchmark->sweeps) {
        offers.insert(earlier + sweep.name);
      }
    } else if (flag == "--search" || flag == "--best") {
      for (const std::string& axis : benchmark->axis_names()) {
        offers.insert(earlier + axis);
      }
    } else if (flag == "--set" || flag == "--reference" || flag == "--between") {
      offer_axes(*benchmark, typed, offers);
    }
  }
  return offers;
}

const CLI::App& innermost_command(const CLI::App& program, const Words& words) {
  const CLI::App* command = &program;
  for (const std::string& word : words) {
    for (const CLI::App* child : command->get_subcommands({})) {
      command = child->check_name(word) ? child : command;
    }
  }
  return *command;
}

// If this gives nothing, bash completes file names.
Completions offers_after(const CLI::App& program, const Words& before, const std::string& typed) {
  const CLI::App& command = innermost_command(program, before);
  const CLI::Option* flag =
      before.back().starts_with('-') ? command.get_option_no_throw(before.back()) : nullptr;
  if (flag != nullptr && flag->get_items_expected_min() > 0) {
    const Words choices = split_unescaped(flag->get_type_name(), '|');
    return choices.size() > 1 ? Completions(choices.begin(), choices.end())
                              : names_for(before.back(), before, typed);
  }
  Completions offers;
  for (const CLI::App* child : command.get_subcommands({})) {
    if (!child->get_group().empty()) {
      offers.insert(child->get_name());
    }
  }
  for (const CLI::Option* option : command.get_options()) {
    if (typed.starts_with('-') && !option->get_group().empty()) {
      offers.insert(option->get_name());
    }
  }
  return offers;
}

// "--flag=value" as "--flag value". The length stays, so positions hold in both lines.
std::string with_values_split_off(std::string line) {
  for (auto flag = line.find(" --"); flag != std::string::npos; flag = line.find(" --", flag + 1)) {
    const std::size_t end = line.find_first_of(" =", flag + 1);
    if (end != std::string::npos) {
      line[end] = ' ';
    }
  }
  return line;
}

std::string completions(const CLI::App& program, const std::string& as_typed) {
  const std::string line = with_values_split_off(as_typed);
  const std::size_t last = line.rfind(' ') + 1;
  const std::size_t word_start = as_typed.rfind(' ') + 1;
  const std::string flag = as_typed.substr(word_start, last - word_start);
  const Words before = CLI::detail::split_up(line.substr(0, last));
  const std::string typed = line.substr(last);
  std::string text;
  for (const std::string& offer :
       before.empty() ? Completions{} : offers_after(program, before, typed)) {
    text += same_name(offer.substr(0, typed.size()), typed) ? flag + offer + "\n" : "";
  }
  return text;
}

}  // namespace

Command add_completion_command(CLI::App& program) {
  const auto line = std::make_shared<std::string>();
  CLI::App& flags =
      *program.add_subcommand("completion", "Print a script that completes commands in bash");
  add_examples(flags, {"source <(gpubench completion)"});
  add_choice_flag(flags, "shell", {"bash"}, [](std::size_t /*only*/) {}, "The default");
  const CLI::Option* asks = flags.add_option("--line", *line)->group("");
  return {&flags, [&program, line, asks] {
            print_output(asks->count() > 0 ? completions(program, *line) : completion_script);
            return ExitCode::done;
          }};
}

}  // namespace gpubench
