// The axes, sweeps and variants that all of the suite's benchmarks have in common.
#pragma once

#include <string>
#include <vector>

#include <gpubench/type_axes.hpp>

namespace gpubench::primitives::suite {

// An axis that shapes the input.
struct Parameter {
  std::string name;
  Values defaults;
  Values full;  // in the sweep of that name
  Domain domain;
};

Parameter entropy_axis(Values full);
Parameter longest_run_axis(std::int64_t default_value, Values full);

// The variants that can run on the machine.
Sweep variants_on(const Machine& machine);

struct Description {
  std::string summary;
  std::string operands;  // of an added variant
  std::vector<Parameter> parameters{};
  Values tuned_for{};  // the types that also have the variants `cub` and `tuned`
  bool has_cub = true;
  Sweep distributions{};  // of the input, for the sweep of that name
};

// Holds a benchmark that has only its type axes, until declare() adds the rest.
class BenchmarkBuilder {
 public:
  template <class... Axes>
  BenchmarkBuilder(const char* name, auto body, Axes... axes)
      : benchmark_(gpubench::detail::over_types("primitives", name, body, axes...)),
        built_types_((... * sweep_of(axes))) {}

  Benchmark declare(const Description& description);

 private:
  template <class... Ts>
  static Sweep sweep_of(TypeAxis<Ts...> axis) {
    return over(axis.name, {type_name<Ts>...});
  }

  Benchmark benchmark_;
  Sweep built_types_;
};

}  // namespace gpubench::primitives::suite

// GPUBENCH_PRIMITIVE(copy, dtypes(numbers)).declare({...}), for a function template `copy`. The
// benchmark is named after it.
// NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot stand in parentheses
#define GPUBENCH_PRIMITIVE(name, ...)                \
  GPUBENCH_STATIC const Benchmark name##_benchmark = \
      BenchmarkBuilder(#name, []<class... Ts>(Case& c) { name<Ts...>(c); }, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
