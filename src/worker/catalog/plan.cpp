#include "src/worker/catalog/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/model/axis_values.hpp"
#include "src/model/case_id.hpp"
#include "src/model/id_filter.hpp"

namespace gpubench {
namespace {

// The id without the axis along which cases are compared: the same for all of a shape's variants.
std::string shape_of(const PlannedCase& planned,
                     const std::optional<ComparisonAxis>& comparison_axis) {
  return spell_id(planned.benchmark->suite, planned.benchmark->name,
                  comparison_axis ? planned.params.without(comparison_axis->axis) : planned.params);
}

// Expands choices into cases, each once.
class Expander {
 public:
  explicit Expander(const Machine& machine, bool obeys_rules = true)
      : machine_(machine), obeys_rules_(obeys_rules) {}

  void add(const Choice& choice) {
    if (choice.sweeps.empty()) {
      add_point(choice, "", {});
    }
    for (const NamedSweep* sweep : choice.sweeps) {
      std::unordered_set<std::string> seen;
      for (Point point : sweep->points(machine_).points) {
        for (const auto& [axis, values] : choice.fixed) {
          point = point.without(axis);
        }
        if (seen.insert(identity("", "", point)).second) {
          add_point(choice, sweep->name, point);
        }
      }
    }
  }

  std::vector<PlannedCase> take() { return std::move(cases_); }
  const std::string& impossible_id() const { return impossible_id_; }

 private:
  Values values_of(const Axis& axis, const Choice& choice, const Point& point) const {
    if (const auto fixed = choice.fixed.find(axis.name); fixed != choice.fixed.end()) {
      return fixed->second;
    }
    const Value* swept = point.find(axis.name);
    Values values = swept == nullptr ? axis.defaults : Values{*swept};
    if (machine_.is_host() && axis.domain.host_limit) {
      for (Value& value : values) {
        value = std::min(value.integer(), *axis.domain.host_limit);
      }
    }
    return values;
  }

  void add_point(const Choice& choice, const std::string& sweep, const Point& point) {
    std::vector<Values> lists;
    double combinations = 1;
    for (const Axis& axis : choice.benchmark->axes) {
      lists.push_back(values_of(axis, choice, point));
      combinations *= static_cast<double>(lists.back().size());
    }
    if (combinations > max_cases) {
      refuse_size();
    }
    for (std::size_t number = 0; number < static_cast<std::size_t>(combinations); ++number) {
      Point params;
      auto stride = static_cast<std::size_t>(combinations);
      for (std::size_t a = 0; a < lists.size(); ++a) {
        const Axis& axis = choice.benchmark->axes[a];
        stride /= lists[a].size();
        if (!axis.domain.exists_if || axis.domain.exists_if(params)) {
          params.set(axis.name, lists[a][number / stride % lists[a].size()]);
        }
      }
      add_case(choice, sweep, std::move(params));
    }
  }

  void add_case(const Choice& choice, const std::string& sweep, Point params) {
    const Definition& benchmark = *choice.benchmark;
    std::string id = spell_id(benchmark.suite, benchmark.name, params);
    if (obeys_rules_ &&
        !std::ranges::all_of(benchmark.rules, [&](auto& possible) { return possible(params); })) {
      impossible_id_ = std::move(id);
      return;
    }
    const auto [place, added] = places_.try_emplace(id, cases_.size());
    if (added) {
      cases_.push_back({&benchmark, std::move(params), std::move(id), {}, choice.comparison_axis});
    }
    std::vector<std::string>& sweeps = cases_[place->second].sweeps;
    if (!sweep.empty() && std::ranges::find(sweeps, sweep) == sweeps.end()) {
      sweeps.push_back(sweep);
    }
    if (cases_.size() > max_cases) {
      refuse_size();
    }
  }

  [[noreturn]] static void refuse_size() {
    throw UsageError(fmt::format(
        "the selection has more than {} cases, the limit of a plan; give --set fewer values",
        max_cases));
  }

  Machine machine_;
  bool obeys_rules_;
  std::string impossible_id_;  // the last that a benchmark ruled out
  std::vector<PlannedCase> cases_;
  std::unordered_map<std::string, std::size_t> places_;
};

// The variants of one shape run back to back, so that they meet the card in the same state.
std::vector<PlannedCase> with_variants_together(std::vector<PlannedCase> cases) {
  std::unordered_map<std::string, std::size_t> ranks;
  std::vector<std::pair<std::size_t, std::size_t>> order;
  order.reserve(cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) {
    order.emplace_back(
        ranks.try_emplace(shape_of(cases[i], cases[i].comparison_axis), i).first->second, i);
  }
  std::ranges::sort(order);
  std::vector<PlannedCase> ordered;
  ordered.reserve(cases.size());
  for (const auto& [rank, index] : order) {
    ordered.push_back(std::move(cases[index]));
  }
  return ordered;
}

// An axis may exist only under a condition.
void note_unused_values(const Choices& chosen, Plan& plan) {
  std::set<std::string> unused;
  for (const Choice& choice : chosen.choices) {
    for (const auto& [axis, values] : choice.fixed) {
      // --case fixes an axis that its id lacks at the implied value.
      if (values.size() != 1 || choice.benchmark->find_axis(axis)->domain.implied != values[0]) {
        unused.insert(axis);
      }
    }
  }
  for (const PlannedCase& planned : plan.cases) {
    for (const auto& [axis, value] : planned.params) {
      unused.erase(axis);
    }
  }
  for (const std::string& axis : unused) {
    plan.notes.push_back(
        fmt::format("{} is ignored: with the other axes as they are, no case has it", axis));
  }
}

bool is_in(const Shard& shard, const PlannedCase& planned) {
  // FNV's low bits follow the text's too closely for small counts.
  const std::uint64_t hash = stable_hash(shape_of(planned, planned.benchmark->comparison_axis));
  const std::uint64_t mixed = (hash * 0x9e3779b97f4a7c15U) >> 32;
  return static_cast<std::int64_t>(mixed) % shard.count == shard.index - 1;
}

}  // namespace

Plan make_plan(const Catalog& catalog, const Selection& selection, const Machine& machine) {
  const IdFilter filter(selection.filters, selection.excludes);
  const Choices chosen = choose(catalog, selection);
  Plan plan{.notes = chosen.notes, .shard = parse_shard(selection.shard)};
  Expander expander(machine);
  for (const Choice& choice : chosen.choices) {
    expander.add(choice);
  }
  plan.cases = with_variants_together(expander.take());
  if (plan.cases.empty()) {
    const std::string& ruled_out = expander.impossible_id();
    throw UsageError(fmt::format(
        "the selection is empty: no benchmark has that combination of values{}; 'gpubench list' "
        "describes them",
        ruled_out.empty() ? "" : ", such as " + ruled_out));
  }
  note_unused_values(chosen, plan);
  const std::string example = plan.cases.front().id;
  std::erase_if(plan.cases, [&](const PlannedCase& planned) { return !filter.keeps(planned.id); });
  if (plan.cases.empty()) {
    throw UsageError("--filter and --exclude leave no case; ids look like " + example);
  }
  std::uint64_t digest = 0;
  for (const PlannedCase& planned : plan.cases) {
    digest += stable_hash(planned.id);
  }
  plan.digest = fmt::format("{:016x}", digest);
  if (plan.shard) {
    std::erase_if(plan.cases, [&](auto& planned) { return !is_in(*plan.shard, planned); });
  }
  return plan;
}

std::vector<std::string> catalogue_ids(const Catalog& catalog, const Machine& machine) {
  std::vector<std::string> ids;
  const auto add = [&](const Choice& choice) {
    Expander expander(machine);
    try {
      expander.add(choice);
    } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): those up to the limit will do
    }
    std::ranges::transform(expander.take(), std::back_inserter(ids), &PlannedCase::id);
  };
  for (const Definition* benchmark : catalog) {
    Choice everything{.benchmark = benchmark};
    add(everything);
    for (const Axis& axis : benchmark->axes) {
      Values named = axis.defaults;  // as a fixed value is not capped on the host
      named.insert(named.end(), axis.domain.choices.begin(), axis.domain.choices.end());
      add({.benchmark = benchmark, .fixed = {{axis.name, named}}});
    }
    for (const NamedSweep& sweep : benchmark->sweeps) {
      everything.sweeps.push_back(&sweep);
    }
    add(everything);
  }
  return ids;
}

std::vector<PlannedCase> expand_without_rules(const Choice& choice, const Machine& machine) {
  Expander expander(machine, false);
  expander.add(choice);
  return expander.take();
}

CaseSpec spec_of(const PlannedCase& planned) {
  const Definition& benchmark = *planned.benchmark;
  CaseSpec spec{.id = planned.id,
                .suite = benchmark.suite,
                .benchmark = benchmark.name,
                .params = planned.params,
                .revision = benchmark.revision,
                .sweeps = planned.sweeps,
                .comparison_axis = planned.comparison_axis};
  for (const Axis& axis : benchmark.axes) {
    if (axis.domain.implied) {
      spec.implied_params.set(axis.name, *axis.domain.implied);
    }
  }
  return spec;
}

}  // namespace gpubench
