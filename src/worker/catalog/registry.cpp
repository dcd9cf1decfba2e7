#include "src/worker/catalog/registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <deque>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/worker/catalog/added_variants.hpp"

namespace gpubench {
namespace {

std::deque<Definition>& definitions() {
  static std::deque<Definition> all;
  return all;
}

template <class Named>
auto* find_named(Named& list, std::string_view name) {
  const auto found =
      std::ranges::find_if(list, [&](const auto& entry) { return same_name(entry.name, name); });
  return found == list.end() ? nullptr : &*found;
}

// Fills in what the author left open, so that the rest of the planner sees a whole domain.
void complete_domain(Axis& axis) {
  const auto is_real = [](const Value& value) { return value.kind() == Value::Kind::real; };
  if (std::ranges::any_of(axis.defaults, is_real)) {
    for (Value& value : axis.defaults) {
      value = value.real();
    }
  }
  Domain& domain = axis.domain;
  if (axis.kind() == Value::Kind::text && domain.choices.empty() && !domain.any_text) {
    domain.choices = axis.defaults;
  }
  if (axis.kind() == Value::Kind::integer) {
    const double lowest = std::ranges::min(axis.defaults, {}, &Value::real).real();
    domain.least = domain.least.value_or(std::min(1.0, lowest));
    domain.most = domain.most.value_or(0x1p48);
  }
}

}  // namespace

bool is_plain_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-' || letter == '.';
  });
}

const Axis* Definition::find_axis(std::string_view axis) const {
  return find_named(axes, axis);
}

const NamedSweep* Definition::find_sweep(std::string_view sweep) const {
  return find_named(sweeps, sweep);
}

std::vector<std::string> Definition::axis_names() const {
  std::vector<std::string> names;
  std::ranges::transform(axes, std::back_inserter(names), &Axis::name);
  return names;
}

std::vector<Requirement> Definition::all_requirements() const {
  std::vector<Requirement> all = requirements;
  if (!runs_on_host) {
    all.insert(all.begin(), {.need = a_gpu()});
  }
  return all;
}

std::optional<UnmetNeed> Definition::unmet_need(const Point& params, const Machine& machine) const {
  for (const auto& [only_for, need] : all_requirements()) {
    const Value* value = only_for ? params.find(only_for->first) : nullptr;
    if (only_for && (value == nullptr || *value != only_for->second)) {
      continue;
    }
    if (const auto reason = need.unmet(machine)) {
      return UnmetNeed{need.reason_code, *reason};
    }
  }
  return std::nullopt;
}

Need a_gpu() {
  return {"needs_gpu", [](const Machine& machine) {
            return machine.is_host() ? std::optional<std::string>("it needs a GPU") : std::nullopt;
          }};
}

Benchmark::Benchmark(std::string suite, std::string name, Body body)
    : definition_(&definitions().emplace_back()) {
  definition_->suite = std::move(suite);
  definition_->name = std::move(name);
  definition_->body = std::move(body);
  definition_->axes.push_back({std::string(cache_axis), {"cold"}, {.choices = {"cold", "hot"}}});
}

Benchmark& Benchmark::describe(std::string summary) {
  definition_->summary = std::move(summary);
  return *this;
}

Benchmark& Benchmark::axis(std::string name, Values defaults, Domain domain) {
  const auto texts = std::ranges::count(defaults, Value::Kind::text, &Value::kind);
  if (defaults.empty() || (texts != 0 && texts != std::ssize(defaults))) {
    definition_->mistakes.push_back(
        fmt::format("axis '{}' needs default values, all numbers or all text", name));
    return *this;
  }
  std::vector<Axis>& axes = definition_->axes;
  complete_domain(
      *axes.insert(axes.end() - 1, {std::move(name), std::move(defaults), std::move(domain)}));
  return *this;
}

Benchmark& Benchmark::defaults(std::string_view axis, Values values) {
  Axis* declared = find_named(definition_->axes, axis);
  if (declared == nullptr || values.empty()) {
    definition_->mistakes.push_back(
        fmt::format("defaults() needs values for a declared axis, and got '{}'", axis));
  } else {
    declared->defaults = std::move(values);
  }
  return *this;
}

Benchmark& Benchmark::hint(std::string_view axis, std::string text) {
  if (Axis* declared = find_named(definition_->axes, axis)) {
    declared->hint = std::move(text);
  } else {
    definition_->mistakes.push_back(
        fmt::format("hint() needs a declared axis, and got '{}'", axis));
  }
  return *this;
}

Benchmark& Benchmark::sweep(std::string name, Sweep points) {
  return sweep(std::move(name), [points = std::move(points)](const Machine&) { return points; });
}

Benchmark& Benchmark::sweep(std::string name, std::function<Sweep(const Machine&)> points) {
  definition_->sweeps.push_back({std::move(name), std::move(points)});
  return *this;
}

Benchmark& Benchmark::default_run(std::vector<std::string> sweeps) {
  definition_->default_run = std::move(sweeps);
  return *this;
}

Benchmark& Benchmark::on_request() {
  definition_->on_request = true;
  return *this;
}

Benchmark& Benchmark::only_if(PointRule possible) {
  definition_->rules.push_back(std::move(possible));
  return *this;
}

Benchmark& Benchmark::compare(std::string axis, Value reference) {
  definition_->comparison_axis = {std::move(axis), std::move(reference)};
  return *this;
}

Benchmark& Benchmark::takes_variants(std::string operands) {
  definition_->operands = std::move(operands);
  return *this;
}

Benchmark& Benchmark::needs(std::string axis, Value value, Need need) {
  definition_->requirements.push_back({{{std::move(axis), std::move(value)}}, std::move(need)});
  return *this;
}

Benchmark& Benchmark::needs(Need need) {
  definition_->requirements.push_back({.need = std::move(need)});
  return *this;
}

Benchmark& Benchmark::also_on_host() {
  definition_->runs_on_host = true;
  return *this;
}

Benchmark& Benchmark::uses_no_gpu() {
  definition_->uses_no_gpu = true;
  return also_on_host();
}

Benchmark& Benchmark::in_processes(std::function<int(const Point&)> count) {
  definition_->processes = std::move(count);
  return *this;
}

Benchmark& Benchmark::sampling(Sampling settings) {
  definition_->sampling = settings;
  return *this;
}

Benchmark& Benchmark::revision(int number) {
  definition_->revision = number;
  return *this;
}

Catalog registered_benchmarks() {
  attach_variants(definitions());
  Catalog catalog;
  for (const Definition& definition : definitions()) {
    validate(definition);
    const std::string name = definition.full_name();
    if (std::ranges::any_of(catalog,
                            [&](auto* other) { return same_name(other->full_name(), name); })) {
      throw UsageError(fmt::format("two benchmarks are named {}; rename one", name));
    }
    catalog.push_back(&definition);
  }
  // Static registration has no defined order across files.
  std::ranges::sort(catalog, {}, &Definition::full_name);
  return catalog;
}

}  // namespace gpubench
