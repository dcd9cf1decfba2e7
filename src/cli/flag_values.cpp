#include "src/cli/flag_values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/model/axis_values.hpp"
#include "src/support/output_file.hpp"

namespace gpubench {
namespace {

bool has_source_extension(const std::filesystem::path& path) {
  constexpr std::array extensions{".py",  ".ipynb", ".cu", ".cuh", ".hip", ".ptx", ".c",   ".cc",
                                  ".cpp", ".cxx",   ".h",  ".hh",  ".hpp", ".hxx", ".inl", ".sh"};
  return std::ranges::any_of(
      extensions, [&](const char* known) { return same_name(path.extension().string(), known); });
}

// A link may have a source file's name, or lead to one.
bool is_source_file(const std::string& path) {
  const std::filesystem::path target = followed(path);
  std::error_code absent;
  return is_regular_file(target, absent) &&
         (has_source_extension(path) || has_source_extension(target));
}

Value number_of(const std::string& flag, const std::string& typed, const NumberRule& rule) {
  std::string text = trimmed(typed);
  const std::size_t unit_start = text.size() - std::min(text.size(), std::strlen(rule.unit));
  if (same_name(text.substr(unit_start), rule.unit)) {
    text = trimmed(text.substr(0, unit_start));
  }
  const std::optional<Value> number = parse_number(text);
  if (!number || number->real() < rule.min || number->real() > rule.max ||
      (rule.is_whole && number->kind() != Value::Kind::integer)) {
    throw UsageError(fmt::format("{} '{}': write a {}number from {} to {}", flag, typed,
                                 rule.is_whole ? "whole " : "", rule.min, rule.max));
  }
  return *number;
}

}  // namespace

CLI::Option* add_number_flag(CLI::App& flags, const std::string& name, const NumberRule& rule,
                             std::function<void(const Value&)> store, const std::string& help) {
  const auto read = [=, store = std::move(store)](const std::string& typed) {
    store(number_of(name, typed, rule));
  };
  return flags.add_option_function<std::string>(name, read, help)->type_name(rule.kind);
}

CLI::Option* add_choice_flag(CLI::App& flags, const std::string& name,
                             const std::vector<std::string>& choices,
                             std::function<void(std::size_t)> store, const std::string& help) {
  const auto read = [=, store = std::move(store)](const std::string& typed) {
    const auto choice = std::ranges::find_if(
        choices, [&](const std::string& known) { return same_name(known, trimmed(typed)); });
    if (choice == choices.end()) {
      throw UsageError(
          fmt::format("{} '{}' is unknown; {}", name, typed, suggestion(typed, choices)));
    }
    store(choice - choices.begin());
  };
  return flags.add_option_function<std::string>(name, read, help)
      ->type_name(fmt::to_string(fmt::join(choices, "|")));
}

CLI::Option* add_path_flag(CLI::App& flags, const std::string& name, std::string& path,
                           const std::string& help) {
  const auto read = [name, &path](const std::string& typed) {
    if (typed.empty() || typed.starts_with("--")) {
      throw UsageError(name + " needs a file name");
    }
    path = home_expanded(typed);
  };
  return flags.add_option_function<std::string>(name, read, help)->type_name("FILE");
}

CLI::Option* add_output_flag(CLI::App& flags, const std::string& name, std::string& path,
                             const std::string& help) {
  return add_path_flag(flags, name, path, help)->each([name](const std::string& typed) {
    if (is_source_file(home_expanded(typed))) {
      throw UsageError(fmt::format(
          "{} would replace {}, which is source code; put the file to write after the flag", name,
          typed));
    }
  });
}

}  // namespace gpubench
