// A case's axes as a description of its tables and requests.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <gpubench/generators.hpp>
#include <gpubench/value.hpp>

#include "kernels/tbe/model.hpp"
#include "suites/tbe/per_table.hpp"
#include "suites/tbe/pruning.hpp"

namespace gpubench::tbe {

inline constexpr std::int64_t max_rows = (std::int64_t{1} << 31) - 1;  // of one table
inline constexpr std::int64_t max_bag = 1 << 24;
inline constexpr std::int64_t max_alpha = 10;

struct FormatName {
  const char* own;
  const char* fbgemm;
};

// In the order of RowFormat.
inline constexpr std::array<FormatName, 5> format_names{
    {{"i8", "int8"}, {"i4", "int4"}, {"i2", "int2"}, {"fp8", "fp8"}, {"f16", "fp16"}}};

enum class Lengths { fixed, normal, uniform };
enum class IdDistribution { zipf, power };
enum class Placement { device, host, cached };

// The requests follow from this and the tables' row counts.
struct RequestConfig {
  std::string trace;  // a folder; if given, the rest does not apply
  std::int64_t requests = 1;
  PerTable<std::int64_t> batch = 1;
  PerTable<std::int64_t> bag = 1;
  Lengths lengths = Lengths::fixed;
  PerTable<double> bag_spread = 0;  // the deviation, or how far above `bag` a uniform length goes
  IdDistribution distribution = IdDistribution::zipf;
  PerTable<double> alpha = 1;  // at most 1: uniform
  double q = 0.1;
  double s = 0.1;
  std::vector<double> hitters;
  double reuse = 0;
  double pruning = 0;  // as in FBGEMM, ids are drawn below the count of rows that it keeps

  bool operator==(const RequestConfig&) const = default;
};

struct Workload {
  std::int64_t tables = 1;
  PerTable<std::int64_t> rows = 1;
  PerTable<std::int64_t> dim = 1;
  bool mixed_rows = false;
  bool mixed_dims = false;
  Type weights = Type::f32;                    // for training
  std::optional<PerTable<RowFormat>> formats;  // for inference
  Type output = Type::f32;
  RequestConfig request_config;
  bool has_batch_per_table = false;
  bool wide_ids = true;
  bool weighted = false;
  bool checks_bounds = false;
  Pooling pooling = Pooling::sum;
  Placement placement = Placement::device;
  std::optional<Type> cache_type;
  double cache_load = 0;
};

using AxisValue = std::function<const Value&(std::string_view axis)>;

enum class Purpose { training, inference };

// Throws UsageError for what cannot be generated or held.
Workload workload_of(const AxisValue& axis, Purpose purpose);

struct Layout {
  std::vector<Table> each;
  Tables tables;                 // without its pointers
  std::int64_t elements = 0;     // bytes, for inference
  std::vector<RowMap> row_maps;  // one for each table, with pruning

  std::int64_t row_of(std::int64_t table, std::int64_t id) const {
    return row_maps.empty() ? id : row_maps[table](id);
  }
};

Layout layout_of(const Workload& workload, RandomBits bits);

}  // namespace gpubench::tbe
