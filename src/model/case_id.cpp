#include "src/model/case_id.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

namespace gpubench {
namespace {

constexpr const char* rerun_prefix = "; rerun with: ";

// Nothing for the first GPUs in their order, which are the default.
std::string gpus_flag(const std::vector<DeviceRecord>& devices) {
  std::vector<std::int64_t> indices;
  bool is_default = true;
  for (const DeviceRecord& device : devices) {
    if (device.index) {
      is_default = is_default && *device.index == std::ssize(indices);
      indices.push_back(*device.index);
    }
  }
  return is_default ? "" : fmt::format(" --device {}", fmt::join(indices, ","));
}

std::string launcher_flag(const std::vector<std::string>& command) {
  for (std::size_t i = 0; i < command.size(); ++i) {
    if (command[i].starts_with("--launcher=")) {
      return " " + shell_quoted(command[i]);
    }
    if (command[i] == "--launcher" && i + 1 < command.size()) {
      return " --launcher " + shell_quoted(command[i + 1]);
    }
  }
  return "";
}

}  // namespace

std::string spell_id(std::string_view suite, std::string_view benchmark, const Point& params) {
  std::vector<std::string> entries;
  for (const auto& [axis, value] : params) {
    entries.push_back(axis + "=" + backslash_escaped(value.spelled(), ",[]"));
  }
  return fmt::format("{}/{}[{}]", suite, benchmark, fmt::join(entries, ","));
}

ParsedId parse_id(std::string_view id) {
  const std::string text = trimmed(id);
  const auto malformed = [&] {
    return UsageError(
        fmt::format("'{}' is not a case id, which looks like suite/benchmark[axis=value,...]; "
                    "use --filter to search by part of an id",
                    text));
  };
  const auto slash = text.find('/');
  const auto open = text.find('[');
  if (open == std::string::npos || slash > open || !text.ends_with(']')) {
    throw malformed();
  }
  ParsedId parsed{.suite = trimmed(text.substr(0, slash)),
                  .benchmark = trimmed(text.substr(slash + 1, open - slash - 1))};
  const std::string inside = trimmed(text.substr(open + 1, text.size() - open - 2));
  if (inside.empty()) {
    return parsed;
  }
  for (const std::string& entry : split_unescaped(inside, ',')) {
    const auto assignment = split_assignment(entry);
    if (!assignment) {
      throw malformed();
    }
    parsed.params.set(assignment->first, assignment->second);
  }
  return parsed;
}

std::string identity(std::string_view suite, std::string_view benchmark, const Point& params) {
  std::vector<std::string> entries;
  for (const auto& [axis, value] : params) {
    entries.push_back(backslash_escaped(axis, ",=") + "=" +
                      backslash_escaped(value.spelled(), ","));
  }
  std::ranges::sort(entries);
  return fmt::format("{},{},{}", backslash_escaped(suite, ","), backslash_escaped(benchmark, ","),
                     fmt::join(entries, ","));
}

std::string rerun_flags(const CaseResult& result, const Context& context) {
  std::string command = context.script.empty() ? "" : shell_quoted(context.script) + " ";
  command += "--case " + shell_quoted(result.id);
  if (result.backend == "host") {
    command += " --device host";
  }
  command += gpus_flag(context.devices);
  if (result.processes) {
    command += launcher_flag(context.command);
  }
  if (context.setting("timer") == "kernel" || (result.method && result.method->timer == "kernel")) {
    command += " --timer kernel";
  }
  command += context.setting("timer") == "graph" ? " --timer graph" : "";
  command += context.setting("power") == "sustained" ? " --power sustained" : "";
  command += context.setting("energy") == "true" ? " --energy" : "";
  for (const auto& [name, flag] :
       {std::pair("eviction_bytes", " --eviction-bytes "), {"seed", " --seed "}}) {
    command += context.setting(name).empty() ? "" : flag + shell_quoted(context.setting(name));
  }
  return command;
}

std::string ncu_command(const CaseResult& result, Context context) {
  context.settings.erase("energy");  // which --profile refuses
  return fmt::format(
      "ncu --set full --clock-control none --profile-from-start off{} gpubench run {} --profile",
      context.script.empty() ? "" : " --target-processes all", rerun_flags(result, context));
}

std::string rerun_command(const CaseResult& result, const Context& context) {
  return "gpubench run " + rerun_flags(result, context);
}

std::string reason_with_rerun(const CaseResult& result, const Context& context) {
  return result.reason + rerun_prefix + rerun_command(result, context);
}

std::string reason_without_rerun(const std::string& reason) {
  return reason.substr(0, reason.find(rerun_prefix));
}

}  // namespace gpubench
