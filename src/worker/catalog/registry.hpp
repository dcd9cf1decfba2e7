// Every benchmark that was linked in, as it declared itself.
#pragma once

#include <string>
#include <vector>

#include <gpubench/variant.hpp>

#include "src/model/axis_values.hpp"
#include "src/model/results.hpp"

namespace gpubench {

inline constexpr std::string_view variant_axis = "variant";

// The axis that the harness adds, last, to every benchmark.
inline constexpr std::string_view cache_axis = "cache";

struct NamedSweep {
  std::string name;
  std::function<Sweep(const Machine&)> points;
};

struct Requirement {
  std::optional<Point::Entry> only_for;
  Need need;
};

struct AddedVariant {
  std::string suite;
  std::string benchmark;
  std::string name;
  detail::Overload overload;
  bool runs_on_host = false;
  std::vector<Need> needs{};
};

struct UnmetNeed {
  std::string reason_code;
  std::string reason;
};

struct Definition {
  std::string suite;
  std::string name;
  std::string summary;
  Benchmark::Body body;
  std::vector<Axis> axes;
  std::vector<NamedSweep> sweeps;
  std::vector<std::string> default_run;
  bool on_request = false;
  std::vector<PointRule> rules;
  std::optional<ComparisonAxis> comparison_axis;
  std::vector<Requirement> requirements;
  std::string operands;  // what an added variant is given; empty if none may be added
  std::vector<AddedVariant> added_variants;
  bool runs_on_host = false;
  bool uses_no_gpu = false;
  std::function<int(const Point&)> processes;  // may be null
  Sampling sampling;
  int revision = 1;
  std::vector<std::string> mistakes;  // found during static initialisation, and reported later

  std::string full_name() const { return suite + "/" + name; }
  const Axis* find_axis(std::string_view axis) const;  // whatever its letter case
  const NamedSweep* find_sweep(std::string_view sweep) const;
  std::vector<std::string> axis_names() const;

  // The declared requirements, after the need for a GPU if the body has one.
  std::vector<Requirement> all_requirements() const;

  // The first need that keeps this case from running.
  std::optional<UnmetNeed> unmet_need(const Point& params, const Machine& machine) const;
};

inline constexpr const char* plain_name_rule = "may hold only letters, digits, '_', '-' and '.'";
bool is_plain_name(std::string_view name);

using Catalog = std::vector<const Definition*>;

// Sorted by name. Throws UsageError, naming the benchmark, if one is declared wrongly.
Catalog registered_benchmarks();

// Throws UsageError if the declaration cannot be planned.
void validate(const Definition& definition);

}  // namespace gpubench
