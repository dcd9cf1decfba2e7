#include "src/worker/catalog/listing.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "src/worker/catalog/plan.hpp"

namespace gpubench {
namespace {

using SweptAxes = std::vector<std::pair<std::string, Values>>;

SweptAxes swept_axes(const Definition& benchmark, const NamedSweep& sweep, const Machine& machine) {
  const std::vector<Point> points = sweep.points(machine).points;
  SweptAxes swept;
  for (const Axis& axis : benchmark.axes) {
    Values values;
    for (const Point& point : points) {
      const Value* value = point.find(axis.name);
      if (value != nullptr && std::ranges::find(values, *value) == values.end()) {
        values.push_back(*value);
      }
    }
    if (!values.empty()) {
      swept.emplace_back(axis.name, values);
    }
  }
  return swept;
}

std::vector<std::string> unavailable(const Definition& benchmark, const Machine& machine) {
  std::vector<std::string> lines;
  for (const auto& [only_for, need] : benchmark.all_requirements()) {
    if (const auto reason = need.unmet(machine)) {
      lines.push_back((only_for ? only_for->first + "=" + only_for->second.spelled() + ": " : "") +
                      *reason);
    }
  }
  return lines;
}

BenchmarkInfo info_of(const Definition& benchmark, const Machine& machine) {
  BenchmarkInfo info{.suite = benchmark.suite,
                     .name = benchmark.name,
                     .summary = benchmark.summary,
                     .revision = benchmark.revision,
                     .axes = benchmark.axes,
                     .default_run = benchmark.default_run,
                     .on_request = benchmark.on_request,
                     .operands = benchmark.operands,
                     .unavailable = unavailable(benchmark, machine)};
  for (const NamedSweep& sweep : benchmark.sweeps) {
    info.sweeps.push_back({sweep.name, swept_axes(benchmark, sweep, machine)});
  }
  return info;
}

Catalog listed_benchmarks(const Catalog& catalog, Selection selection, const Machine& machine) {
  selection.all = selection.all || selection.names_nothing();
  if (selection.sweeps.empty() && selection.sets.empty() && selection.cases.empty() &&
      selection.filters.empty() && selection.excludes.empty()) {
    return named_benchmarks(catalog, selection);
  }
  const Plan plan = make_plan(catalog, selection, machine);
  Catalog listed = catalog;
  std::erase_if(listed, [&](const Definition* benchmark) {
    return std::ranges::count(plan.cases, benchmark, &PlannedCase::benchmark) == 0;
  });
  return listed;
}

}  // namespace

std::vector<BenchmarkInfo> list_benchmarks(const Selection& selection, const Machine& machine) {
  std::vector<BenchmarkInfo> listed;
  for (const Definition* benchmark :
       listed_benchmarks(registered_benchmarks(), selection, machine)) {
    listed.push_back(info_of(*benchmark, machine));
  }
  return listed;
}

std::string suites_text() {
  std::map<std::string, std::vector<std::string>> suites;
  for (const Definition* benchmark : registered_benchmarks()) {
    suites[benchmark->suite].push_back(benchmark->name);
  }
  std::string text = "Suites, and their benchmarks:\n";
  for (const auto& [suite, names] : suites) {
    text += fmt::format("  {:<12} {}\n", suite, fmt::join(names, ", "));
  }
  return text;
}

}  // namespace gpubench
