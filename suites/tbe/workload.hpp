// A case's axes as a description of its tables and requests.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <gpubench/generators.hpp>
#include <gpubench/value.hpp>

#include "kernels/tbe/model.hpp"

namespace gpubench::tbe {

enum class Lengths { fixed, normal, uniform };
enum class IdDistribution { zipf, power };
enum class Placement { device, host, cached };

// The requests follow from this and the tables' row counts.
struct RequestConfig {
  std::string trace;  // a folder; if given, the rest does not apply
  std::int64_t requests = 1;
  std::int64_t batch = 1;
  std::int64_t bag = 1;
  Lengths lengths = Lengths::fixed;
  double bag_spread = 0;  // the deviation, or how far above `bag` a uniform length goes
  IdDistribution distribution = IdDistribution::zipf;
  double alpha = 1;  // at most 1: uniform
  double q = 0.1;
  double s = 0.1;
  std::vector<double> hitters;
  double reuse = 0;

  bool operator==(const RequestConfig&) const = default;
};

struct Workload {
  std::int64_t tables = 1;
  std::int64_t rows = 1;
  int dim = 1;
  bool mixed_rows = false;
  bool mixed_dims = false;
  Type weights = Type::f32;
  Type output = Type::f32;
  RequestConfig request_config;
  bool wide_ids = true;
  bool weighted = false;
  bool checks_bounds = false;
  Pooling pooling = Pooling::sum;
  Placement placement = Placement::device;
  std::optional<Type> cache_type;
  double cache_load = 0;
};

using AxisValue = std::function<const Value&(std::string_view axis)>;

// Throws UsageError for what cannot be generated or held.
Workload workload_of(const AxisValue& axis);

struct Layout {
  std::vector<Table> each;
  Tables tables;  // without its pointers
  std::int64_t elements = 0;
};

Layout layout_of(const Workload& workload, RandomBits bits);

}  // namespace gpubench::tbe
