#include "suites/tbe/workload.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

#include <gpubench/error.hpp>

namespace gpubench::tbe {
namespace {

template <class Enum>
Enum one_of(const Value& value, std::initializer_list<std::string_view> names) {
  return static_cast<Enum>(std::ranges::find(names, value.text()) - names.begin());
}

Type type_of(const Value& value) {
  return one_of<Type>(value, {"f32", "f16", "bf16"});
}

void require(bool holds, const std::string& otherwise) {
  if (!holds) {
    throw UsageError("tbe: " + otherwise);
  }
}

std::vector<double> hitters_of(const std::string& text) {
  std::vector<double> shares;
  std::istringstream parts(text == "none" ? "" : text);
  for (std::string part; std::getline(parts, part, '+');) {
    std::istringstream number(part);
    double share = 0;
    number >> share;
    require(share > 0 && (number >> std::ws).eof(),
            "hitters='" + text + "': write none, or probabilities such as 0.1+0.05");
    shares.push_back(share);
  }
  require(std::reduce(shares.begin(), shares.end()) <= 1,
          "the hitters' probabilities add up to more than 1");
  return shares;
}

Traffic traffic_of(const AxisValue& axis) {
  if (axis("trace").text() != "none") {
    return {.trace = axis("trace").text()};
  }
  Traffic traffic{.requests = axis("requests").integer(),
                  .batch = axis("batch").integer(),
                  .bag = axis("bag").integer(),
                  .lengths = one_of<Lengths>(axis("lengths"), {"fixed", "normal", "uniform"}),
                  .law = one_of<Law>(axis("ids"), {"zipf", "power"}),
                  .reuse = axis("reuse").real()};
  if (traffic.lengths != Lengths::fixed) {
    traffic.bag_spread = axis("bag_spread").real();
  }
  if (traffic.law == Law::zipf) {
    traffic.alpha = axis("alpha").real();
  } else {
    traffic.q = axis("q").real();
    traffic.s = axis("s").real();
    traffic.hitters = hitters_of(axis("hitters").text());
  }
  return traffic;
}

// A mixed size lies from half the nominal one up to, but not including, one and a half times it.
std::int64_t least_mixed(std::int64_t size) {
  return (size + 1) / 2;
}

std::int64_t mixed(std::int64_t size, std::uint64_t random) {
  return least_mixed(size) + static_cast<std::int64_t>(random % static_cast<std::uint64_t>(size));
}

void require_possible(const Workload& workload) {
  const Traffic& traffic = workload.traffic;
  const auto tables = static_cast<double>(workload.tables);
  const double total_rows =
      tables * static_cast<double>(workload.rows) * (workload.mixed_rows ? 1.5 : 1);
  require(total_rows <= max_total_rows,
          "the tables may hold at most " + std::to_string(max_total_rows) + " rows in all");
  constexpr double furthest_deviations = 5.8;  // that Normal reaches
  const double spread =
      traffic.bag_spread * (traffic.lengths == Lengths::normal ? furthest_deviations : 1);
  const std::int64_t longest = traffic.bag + static_cast<std::int64_t>(spread);
  require(tables * static_cast<double>(traffic.batch) *
                  static_cast<double>(std::max<std::int64_t>(longest, 1)) <=
              max_ids,
          "a request may hold at most " + std::to_string(max_ids) + " ids, and as many bags");
  const std::int64_t fewest_rows = workload.mixed_rows ? least_mixed(workload.rows) : workload.rows;
  require(traffic.law != Law::zipf || traffic.alpha <= 1 || longest <= fewest_rows,
          "with alpha above 1 a bag's ids are distinct, but a bag may ask for " +
              std::to_string(longest) + " of a table's " + std::to_string(fewest_rows) +
              " rows; set alpha=1, more rows or a smaller bag");
  require(std::ssize(traffic.hitters) < fewest_rows, "there must be more rows than hitters");
}

}  // namespace

Workload workload_of(const AxisValue& axis) {
  const std::string& mix = axis("mixed").text();
  Workload workload{
      .tables = axis("tables").integer(),
      .rows = axis("rows").integer(),
      .dim = static_cast<int>(axis("dim").integer()),
      .mixed_rows = mix == "rows" || mix == "both",
      .mixed_dims = mix == "dims" || mix == "both",
      .weights = type_of(axis("weights")),
      .output = type_of(axis("output")),
      .traffic = traffic_of(axis),
      .wide_ids = axis("index").text() == "i64",
      .weighted = axis("weighted").text() == "yes",
      .checks_bounds = axis("bounds").text() == "check",
      .pooling = one_of<Pooling>(axis("pooling"), {"sum", "mean", "none"}),
      .placement = one_of<Placement>(axis("placement"), {"device", "host", "cached"})};
  if (workload.placement == Placement::cached) {
    workload.cache_type = type_of(axis("cache_dtype"));
    workload.cache_load = axis("cache_load").real();
  }
  require_possible(workload);
  return workload;
}

Layout layout_of(const Workload& workload, RandomBits bits) {
  const int alignment = row_alignment / bytes_of(workload.weights);
  Layout layout{.tables = {.count = static_cast<int>(workload.tables),
                           .common_factor = 0,
                           .weights = {.type = workload.weights}}};
  Tables& tables = layout.tables;
  for (std::int64_t t = 0; t < workload.tables; ++t) {
    const std::int64_t rows =
        workload.mixed_rows ? mixed(workload.rows, bits(2 * t)) : workload.rows;
    const auto drawn_dim = static_cast<int>((mixed(workload.dim, bits(2 * t + 1)) + 3) / 4 * 4);
    const int dim = workload.mixed_dims ? std::min(drawn_dim, max_dim) : workload.dim;
    const int stride = (dim + alignment - 1) / alignment * alignment;
    layout.each.push_back({layout.elements, static_cast<Key>(tables.total_rows),
                           static_cast<Key>(rows), dim, stride, tables.total_dim});
    layout.elements += rows * stride;
    tables.total_rows += rows;
    tables.total_dim += dim;
    tables.largest_stride = std::max(tables.largest_stride, stride);
    tables.common_factor = std::gcd(tables.common_factor, dim);
  }
  if (workload.cache_type) {
    constexpr double most_sets = 0x1p25;  // so that a slot's number fits an int
    const double sets =
        std::ceil(workload.cache_load * static_cast<double>(tables.total_rows) / Cache::ways);
    tables.cache = {.sets = static_cast<std::uint32_t>(std::min(sets, most_sets)),
                    .rows = {.type = *workload.cache_type}};
  }
  return layout;
}

}  // namespace gpubench::tbe
