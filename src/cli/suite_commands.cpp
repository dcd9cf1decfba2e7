#include <iostream>
#include <memory>

#include "src/cli/commands.hpp"
#include "src/cli/help_examples.hpp"
#include "src/model/axis_values.hpp"
#include "src/support/interruption.hpp"
#include "src/worker/catalog/command_registry.hpp"

namespace gpubench {
namespace {

std::string type_name_of(const Flag& flag) {
  if (!flag.domain.choices.empty()) {
    return CLI::detail::join(flag.domain.choices, [](const Value& v) { return v.spelled(); }, "|");
  }
  return flag.kind == Value::Kind::text ? "TEXT" : "N";
}

void add_flag(CLI::App& flags, const Flag& flag, Arguments& arguments) {
  const std::string key = flag.names.substr(flag.names.rfind(',') + 1);
  if (flag.use == Flag::Use::without_value) {
    flags.add_flag_callback(
        flag.names, [key, &arguments] { arguments.given[key] = {1}; }, flag.help);
    return;
  }
  const auto read = [key, &flag, &arguments](const std::vector<std::string>& words) {
    if (words.size() > 1 && flag.use != Flag::Use::repeated) {
      throw UsageError(key + " is given more than once");
    }
    for (const std::string& word : words) {
      // A flag whose value was left out would take the next flag for it.
      const std::string value = word.starts_with("--") ? "" : word;
      arguments.given[key].push_back(read_value(key, value, flag.kind, flag.domain));
    }
  };
  flags.add_option_function<std::vector<std::string>>(flag.names, read, flag.help)
      ->expected(1)
      ->take_all()
      ->type_name(type_name_of(flag))
      ->allow_extra_args(false)
      ->required(flag.use == Flag::Use::required);
}

ExitCode perform(const Subcommand& command, const Arguments& arguments) {
  catch_interruptions(true);
  return command.action(arguments);
}

}  // namespace

std::vector<Command> add_suite_commands(CLI::App& program,
                                        const std::vector<std::string>& command_line) {
  std::vector<Command> commands;
  for (const DeclaredGroup& group : declared_groups()) {
    CLI::App& parent = *program.add_subcommand(group.name, group.summary);
    for (const Subcommand& command : group.commands) {
      const auto arguments = std::make_shared<Arguments>(Arguments{command_line});
      CLI::App& flags = *parent.add_subcommand(command.name, command.summary);
      if (!command.example.empty()) {
        add_examples(flags, {command.example});
      }
      for (const Flag& flag : command.flags) {
        add_flag(flags, flag, *arguments);
      }
      commands.push_back({&flags, [&command, arguments] { return perform(command, *arguments); }});
    }
    commands.push_back({&parent, [&parent] {
                          std::cerr << parent.help("gpubench");
                          return ExitCode::usage;
                        }});
  }
  return commands;
}

}  // namespace gpubench
