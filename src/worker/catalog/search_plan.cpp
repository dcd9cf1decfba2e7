#include "src/worker/catalog/search_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <unordered_set>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/model/case_id.hpp"

namespace gpubench {
namespace {

constexpr std::size_t max_workloads = 1000;

void require_searchable(const Choices& chosen, const std::string& axis) {
  if (same_name(axis, cache_axis)) {
    throw UsageError("--search cache: that is a way of measuring; choose it with --cache");
  }
  std::vector<std::string> known;
  for (const Choice& choice : chosen.choices) {
    if (choice.benchmark->find_axis(axis) != nullptr) {
      return;
    }
    std::ranges::copy(choice.benchmark->axis_names(), std::back_inserter(known));
  }
  std::erase(known, cache_axis);
  throw UsageError(fmt::format("--search: no selected benchmark has an axis '{}'; {}", axis,
                               suggestion(axis, known)));
}

// Those of --set, else of --sweep, else all that the axis names.
Values values_to_search(const Axis& axis, const Choice& choice, bool names_sweeps,
                        const Machine& machine) {
  if (const auto fixed = choice.fixed.find(axis.name); fixed != choice.fixed.end()) {
    return fixed->second;
  }
  Values swept;
  for (const NamedSweep* sweep : choice.sweeps) {
    for (const Point& point : names_sweeps ? sweep->points(machine).points : Sweep{}.points) {
      if (const Value* value = point.find(axis.name)) {
        swept.push_back(*value);
      }
    }
  }
  if (!swept.empty()) {
    return swept;
  }
  return axis.domain.choices.empty() ? axis.defaults : axis.domain.choices;
}

SearchAxis search_axis(const Axis& axis, const Choice& choice, Values values) {
  const auto competes = [&](const Value& value) {
    return !is_yardstick(choice.benchmark->comparison_axis, {axis.name, value});
  };
  std::unordered_set<std::string> seen;
  std::erase_if(values, [&](const Value& value) {
    return !competes(value) || !seen.insert(value.spelled()).second;
  });
  if (axis.kind() != Value::Kind::text) {
    std::ranges::sort(values, {}, &Value::real);
  }
  const auto first = std::ranges::find_if(axis.defaults, competes);
  return {axis.name, std::move(values), first == axis.defaults.end() ? axis.defaults[0] : *first};
}

// Goes through a small space, and samples a large one.
bool has_possible_point(const Definition& benchmark, const SearchSpace& space,
                        const IdFilter& filter) {
  const bool is_small = space.size() <= max_ruled_out_points;
  const auto draws = is_small ? static_cast<std::int64_t>(space.size()) : max_ruled_out_points;
  std::mt19937_64 random(stable_hash(space.workload.id));
  for (std::int64_t draw = 0; draw < draws; ++draw) {
    PointIndices indices;
    auto rest = static_cast<std::size_t>(draw);
    for (const SearchAxis& axis : space.axes) {
      indices.push_back((is_small ? rest : random()) % axis.values.size());
      rest /= axis.values.size();
    }
    if (case_at(benchmark, space.params_at(space.point_at(indices)), filter)) {
      return true;
    }
  }
  return !is_small && case_at(benchmark, space.params_at(space.default_point()), filter);
}

class SearchPlanner {
 public:
  SearchPlanner(const Selection& selection, std::vector<std::string> axes, const Machine& machine)
      : names_sweeps_(!selection.sweeps.empty()),
        filter_(selection.filters, selection.excludes),
        names_(std::move(axes)),
        machine_(machine) {}

  // The id of a --case gives the default of each searched axis, and not its values.
  void add(Choice choice, bool is_case) {
    const Definition& benchmark = *choice.benchmark;
    std::vector<SearchAxis> axes;
    for (const Axis& axis : benchmark.axes) {
      if (std::ranges::none_of(names_, [&](auto& name) { return same_name(name, axis.name); })) {
        continue;
      }
      const auto of_case = is_case ? choice.fixed.extract(axis.name) : Fixed::node_type();
      axes.push_back(
          search_axis(axis, choice, values_to_search(axis, choice, names_sweeps_, machine_)));
      if (of_case) {
        axes.back().default_value = of_case.mapped().front();
      }
      choice.fixed[axis.name] = {axes.back().default_value};
    }
    if (axes.empty()) {
      plan_.notes.push_back(benchmark.full_name() + " is left out: it has no axis of --search");
      return;
    }
    for (PlannedCase& planned : expand_without_rules(choice, machine_)) {
      for (const SearchAxis& axis : axes) {
        planned.params = planned.params.without(axis.name);
      }
      planned.id = spell_id(benchmark.suite, benchmark.name, planned.params);
      add_space(benchmark, {spec_of(planned), axes});
    }
  }

  SearchPlan take() {
    if (plan_.spaces.empty()) {
      throw UsageError(fmt::format(
          "the space has no valid point: the benchmark's rules, --filter or --exclude leave none "
          "of {}; give other values with --set",
          impossible_));
    }
    if (std::ranges::all_of(plan_.spaces, [](const SearchSpace& space) {
          return space.size() == 1 && space.indices_of(space.default_point());
        })) {
      const SearchSpace& space = plan_.spaces.front();
      throw UsageError(fmt::format(
          "there is nothing to search: the only point is {}; give more, as in --set {}=VALUES",
          point_text(space.default_point()), space.axes.front().name));
    }
    plan_.digest = fmt::format("{:016x}", stable_hash(described_));
    return std::move(plan_);
  }

 private:
  using Fixed = decltype(Choice::fixed);

  void add_space(const Definition& benchmark, SearchSpace space) {
    if (!seen_.insert(space.workload.id).second) {
      return;
    }
    if (seen_.size() > max_workloads) {
      throw UsageError(fmt::format(
          "the selection has more than {} workloads, the limit of a search; give fewer values to "
          "the axes that are not searched",
          max_workloads));
    }
    if (!has_possible_point(benchmark, space, filter_)) {
      impossible_ =
          fmt::format("the {:.0f} points that were looked at for {}",
                      std::min<double>(space.size(), max_ruled_out_points), space.workload.id);
      plan_.notes.push_back(space.workload.id + " is left out: it has no valid point");
      return;
    }
    std::string text = space.workload.id + point_text(space.default_point());
    for (const SearchAxis& axis : space.axes) {
      std::ranges::for_each(axis.values, [&](const Value& v) { text += "," + v.spelled(); });
      text += ";";
    }
    described_ += fmt::format("{:x} ", stable_hash(text));
    plan_.spaces.push_back(std::move(space));
  }

  bool names_sweeps_;
  IdFilter filter_;
  std::vector<std::string> names_;
  Machine machine_;
  SearchPlan plan_;
  std::unordered_set<std::string> seen_;
  std::string described_;
  std::string impossible_ = "the selection";
};

}  // namespace

SearchPlan make_search_plan(const Catalog& catalog, const Selection& selection,
                            const std::vector<std::string>& axes, const Machine& machine) {
  const Choices chosen = choose(catalog, selection);
  for (const std::string& axis : axes) {
    require_searchable(chosen, axis);
  }
  SearchPlanner planner(selection, axes, machine);
  const std::size_t first_case = chosen.choices.size() - selection.cases.size();
  for (std::size_t i = 0; i < chosen.choices.size(); ++i) {
    planner.add(chosen.choices[i], i >= first_case);
  }
  SearchPlan plan = planner.take();
  plan.notes.insert(plan.notes.begin(), chosen.notes.begin(), chosen.notes.end());
  return plan;
}

std::optional<PlannedCase> case_at(const Definition& benchmark, const Point& params,
                                   const IdFilter& filter) {
  PlannedCase planned{.benchmark = &benchmark, .comparison_axis = benchmark.comparison_axis};
  for (const Axis& axis : benchmark.axes) {
    if (!axis.domain.exists_if || axis.domain.exists_if(planned.params)) {
      const Value* value = params.find(axis.name);
      planned.params.set(axis.name, value == nullptr ? axis.defaults.front() : *value);
    }
  }
  if (!std::ranges::all_of(benchmark.rules, [&](auto& rule) { return rule(planned.params); })) {
    return std::nullopt;
  }
  planned.id = spell_id(benchmark.suite, benchmark.name, planned.params);
  return filter.keeps(planned.id) ? std::optional(std::move(planned)) : std::nullopt;
}

}  // namespace gpubench
