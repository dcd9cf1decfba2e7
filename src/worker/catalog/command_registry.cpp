#include "src/worker/catalog/command_registry.hpp"

#include <gpubench/detail/text.hpp>

#include "src/model/axis_values.hpp"

namespace gpubench {

std::vector<DeclaredGroup>& declared_groups() {
  static std::vector<DeclaredGroup> all;
  return all;
}

CommandGroup::CommandGroup(std::string name, std::string summary,
                           std::vector<Subcommand> commands) {
  declared_groups().push_back({std::move(name), std::move(summary), std::move(commands)});
}

Value read_value(const std::string& name, const std::string& typed, Value::Kind kind,
                 const Domain& domain) {
  const std::array<Value, 3> of_each_kind{0, 0.0, ""};
  const Axis axis{name, {of_each_kind.at(static_cast<std::size_t>(kind))}, domain};
  const TypedValue value{trimmed(typed), parse_number(trimmed(typed))};
  if (value.text.empty()) {
    throw UsageError(name + " needs a value");
  }
  if (const auto admitted = admit(axis, value)) {
    return *admitted;
  }
  throw UsageError(name + " cannot be '" + value.text + "'; it takes " + domain_text(axis));
}

}  // namespace gpubench
