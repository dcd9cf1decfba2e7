// Finds what an author has declared wrongly.
#include <fmt/format.h>

#include <algorithm>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/io/results_csv.hpp"
#include "src/worker/catalog/registry.hpp"

namespace gpubench {
namespace {

[[noreturn]] void refuse_declaration(const Definition& definition, const std::string& mistake) {
  throw UsageError(fmt::format("{} is declared wrongly: {}", definition.full_name(), mistake));
}

void validate_axis(const Definition& definition, const Axis& axis) {
  if (!is_plain_name(axis.name)) {
    refuse_declaration(definition, fmt::format("axis '{}' {}", axis.name, plain_name_rule));
  }
  if (is_csv_column(axis.name)) {
    refuse_declaration(definition, fmt::format("axis '{}' is named as a CSV column", axis.name));
  }
  if (definition.find_axis(axis.name) != &axis) {
    refuse_declaration(definition, fmt::format("two axes are named '{}'", axis.name));
  }
}

void validate_value(const Definition& definition, const std::string& name, const Value& value) {
  const Axis* axis = definition.find_axis(name);
  if (axis == nullptr || axis->name != name) {
    refuse_declaration(definition, fmt::format("it has no axis '{}'; {}", name,
                                               suggestion(name, definition.axis_names())));
  }
  const Values& choices = axis->domain.choices;
  const bool is_of_its_kind =
      value.kind() == axis->kind() ||
      (value.kind() == Value::Kind::integer && axis->kind() == Value::Kind::real);
  if (!is_of_its_kind || (!choices.empty() && std::ranges::count(choices, value) == 0)) {
    refuse_declaration(
        definition, fmt::format("axis '{}' does not take '{}', by its defaults and choices", name,
                                value.spelled()));
  }
}

void validate_sweep(const Definition& definition, const NamedSweep& sweep) {
  const Sweep built = sweep.points(Machine{});
  if (!built.mistake.empty()) {
    refuse_declaration(definition, fmt::format("in sweep '{}', {}", sweep.name, built.mistake));
  }
  for (const Point& point : built.points) {
    for (const auto& [axis, value] : point) {
      validate_value(definition, axis, value);
    }
  }
}

}  // namespace

void validate(const Definition& definition) {
  if (!definition.mistakes.empty()) {
    refuse_declaration(definition, definition.mistakes.front());
  }
  if (!is_plain_name(definition.suite) || !is_plain_name(definition.name)) {
    refuse_declaration(definition, fmt::format("its names {}", plain_name_rule));
  }
  for (const Axis& axis : definition.axes) {
    validate_axis(definition, axis);
    for (const Value& value : axis.defaults) {
      validate_value(definition, axis.name, value);
    }
  }
  for (const NamedSweep& sweep : definition.sweeps) {
    validate_sweep(definition, sweep);
  }
  for (const std::string& sweep : definition.default_run) {
    if (definition.find_sweep(sweep) == nullptr) {
      refuse_declaration(definition, fmt::format("it has no sweep '{}'", sweep));
    }
  }
  if (definition.comparison_axis) {
    validate_value(definition, definition.comparison_axis->axis,
                   definition.comparison_axis->reference);
  }
  for (const Requirement& requirement : definition.requirements) {
    if (requirement.only_for) {
      validate_value(definition, requirement.only_for->first, requirement.only_for->second);
    }
  }
}

}  // namespace gpubench
