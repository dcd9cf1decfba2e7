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

RequestConfig request_config_of(const AxisValue& axis) {
  if (axis("trace").text() != "none") {
    return {.trace = axis("trace").text()};
  }
  RequestConfig config{.requests = axis("requests").integer(),
                       .batch = axis("batch").integer(),
                       .bag = axis("bag").integer(),
                       .lengths = one_of<Lengths>(axis("lengths"), {"fixed", "normal", "uniform"}),
                       .distribution = one_of<IdDistribution>(axis("ids"), {"zipf", "power"}),
                       .reuse = axis("reuse").real()};
  if (config.lengths != Lengths::fixed) {
    config.bag_spread = axis("bag_spread").real();
  }
  if (config.distribution == IdDistribution::zipf) {
    config.alpha = axis("alpha").real();
  } else {
    config.q = axis("q").real();
    config.s = axis("s").real();
    config.hitters = hitters_of(axis("hitters").text());
  }
  return config;
}

// A mixed size lies from half the nominal one up to, but not including, one and a half times it.
std::int64_t min_mixed_size(std::int64_t size) {
  return (size + 1) / 2;
}

std::int64_t mixed(std::int64_t size, std::uint64_t random) {
  return min_mixed_size(size) +
         static_cast<std::int64_t>(random % static_cast<std::uint64_t>(size));
}

void require_possible(const Workload& workload) {
  const RequestConfig& config = workload.request_config;
  const auto tables = static_cast<double>(workload.tables);
  const double total_rows =
      tables * static_cast<double>(workload.rows) * (workload.mixed_rows ? 1.5 : 1);
  require(total_rows <= max_total_rows,
          "the tables may hold at most " + std::to_string(max_total_rows) + " rows in all");
  constexpr double max_deviations = 5.8;  // that Normal reaches
  const double spread =
      config.bag_spread * (config.lengths == Lengths::normal ? max_deviations : 1);
  const std::int64_t longest = config.bag + static_cast<std::int64_t>(spread);
  require(tables * static_cast<double>(config.batch) *
                  static_cast<double>(std::max<std::int64_t>(longest, 1)) <=
              max_ids,
          "a request may hold at most " + std::to_string(max_ids) + " ids, and as many bags");
  const std::int64_t min_rows = workload.mixed_rows ? min_mixed_size(workload.rows) : workload.rows;
  require(config.distribution != IdDistribution::zipf || config.alpha <= 1 || longest <= min_rows,
          "with alpha above 1 a bag's ids are distinct, but a bag may ask for " +
              std::to_string(longest) + " of a table's " + std::to_string(min_rows) +
              " rows; set alpha=1, more rows or a smaller bag");
  require(std::ssize(config.hitters) < min_rows, "there must be more rows than hitters");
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
      .request_config = request_config_of(axis),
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
    constexpr double max_sets = 0x1p25;  // so that a slot's number fits an int
    const double sets =
        std::ceil(workload.cache_load * static_cast<double>(tables.total_rows) / Cache::ways);
    tables.cache = {.sets = static_cast<std::uint32_t>(std::min(sets, max_sets)),
                    .rows = {.type = *workload.cache_type}};
  }
  return layout;
}

}  // namespace gpubench::tbe
