#include "src/worker/catalog/added_variants.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

namespace gpubench {
namespace {

std::deque<AddedVariant>& waiting_variants() {
  static std::deque<AddedVariant> all;
  return all;
}

[[noreturn]] void refuse_variant(const AddedVariant& variant, const std::string& cause) {
  throw UsageError(fmt::format("the variant '{}' cannot be added to {}/{}: {}", variant.name,
                               variant.suite, variant.benchmark, cause));
}

Definition& benchmark_for(const AddedVariant& variant, std::deque<Definition>& benchmarks) {
  std::vector<std::string> others;
  for (Definition& benchmark : benchmarks) {
    if (!same_name(benchmark.suite, variant.suite)) {
      continue;
    }
    if (same_name(benchmark.name, variant.benchmark)) {
      return benchmark;
    }
    others.push_back(benchmark.name);
  }
  refuse_variant(variant, others.empty() ? "this build has no such suite; name it after SUITES in "
                                           "gpubench_add_executable()"
                                         : "there is no such benchmark; " +
                                               suggestion(variant.benchmark, others));
}

// A sweep that lists its variants gets the new one beside the reference.
void add_to_sweeps(Definition& benchmark, const std::string& name) {
  if (!benchmark.comparison_axis || benchmark.comparison_axis->axis != variant_axis) {
    return;
  }
  for (NamedSweep& sweep : benchmark.sweeps) {
    sweep.points = [name, earlier = sweep.points,
                    reference = benchmark.comparison_axis->reference](const Machine& machine) {
      Sweep all = earlier(machine);
      for (Point point : std::vector(all.points)) {
        if (const Value* value = point.find(variant_axis);
            value != nullptr && *value == reference) {
          point.set(variant_axis, name);
          all.points.push_back(point);
        }
      }
      return all;
    };
  }
}

void attach(const AddedVariant& variant, Definition& benchmark) {
  const auto axis = std::ranges::find(benchmark.axes, variant_axis, &Axis::name);
  if (benchmark.operands.empty() || axis == benchmark.axes.end()) {
    refuse_variant(variant,
                   "it takes none; 'gpubench list' shows 'added variants' for those that do");
  }
  if (!is_plain_name(variant.name)) {
    refuse_variant(variant, fmt::format("a name {}", plain_name_rule));
  }
  bool is_overload = false;
  for (const AddedVariant& earlier : benchmark.added_variants) {
    if (earlier.name == variant.name && earlier.overload.types == variant.overload.types) {
      refuse_variant(variant, "it is added twice for the same types; rename one");
    }
    is_overload = is_overload || earlier.name == variant.name;
  }
  if (!is_overload) {
    if (std::ranges::any_of(axis->domain.choices, [&](const Value& choice) {
          return same_name(choice.spelled(), variant.name);
        })) {
      refuse_variant(variant, "it has one of that name; rename yours");
    }
    axis->defaults.emplace_back(variant.name);
    axis->domain.choices.emplace_back(variant.name);
    add_to_sweeps(benchmark, variant.name);
  }
  std::vector<Need> needs = variant.needs;
  if (!variant.runs_on_host) {
    needs.insert(needs.begin(), a_gpu());
  }
  for (const Need& need : needs) {
    benchmark.requirements.push_back({Point::Entry(variant_axis, variant.name), need});
  }
  benchmark.added_variants.push_back(variant);
}

}  // namespace

Variant::Variant(std::string suite, std::string benchmark, std::string name, Overload overload)
    : added_(&waiting_variants().emplace_back(AddedVariant{
          std::move(suite), std::move(benchmark), std::move(name), std::move(overload)})) {}

Variant& Variant::also_on_host() {
  added_->runs_on_host = true;
  return *this;
}

Variant& Variant::needs(Need need) {
  added_->needs.push_back(std::move(need));
  return *this;
}

void attach_variants(std::deque<Definition>& benchmarks) {
  for (auto& waiting = waiting_variants(); !waiting.empty(); waiting.pop_front()) {
    attach(waiting.front(), benchmark_for(waiting.front(), benchmarks));
  }
}

}  // namespace gpubench
