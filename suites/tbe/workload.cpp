#include "suites/tbe/workload.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <gpubench/detail/integers.hpp>
#include <gpubench/detail/numbers.hpp>
#include <gpubench/detail/text.hpp>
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

void require(bool holds, std::string_view otherwise) {
  if (!holds) {
    throw UsageError("tbe: " + std::string(otherwise));
  }
}

std::vector<double> hitters_of(const std::string& text) {
  std::vector<double> shares;
  for (const std::string& item : text == "none" ? std::vector<std::string>{} : items_of(text)) {
    shares.push_back(parse_number(item).value_or(0.0).real());
    require(shares.back() > 0,
            "hitters='" + text + "': write none, or probabilities such as 0.1+0.05");
  }
  require(std::reduce(shares.begin(), shares.end()) <= 1,
          "the hitters' probabilities add up to more than 1");
  return shares;
}

// The axis `list`, or the axis `single` if that is none. parse(text) gives nothing for a bad item.
template <class T>
PerTable<T> per_table(const AxisValue& axis, const char* single, const std::string& list,
                      const std::string& expected, const auto& parse) {
  const std::string& text = axis(list).text();
  const std::string given = list + "='" + text + "'";
  std::vector<T> values;
  for (const std::string& item : items_of(text == "none" ? axis(single).spelled() : text)) {
    const std::optional<T> value = parse(item);
    if (!value) {
      throw UsageError(std::string("tbe: ")
                           .append(given)
                           .append(": '")
                           .append(item)
                           .append("' does not fit; write none, or ")
                           .append(expected)
                           .append(", with + between them"));
    }
    values.push_back(*value);
  }
  const std::int64_t tables = axis("tables").integer();
  const std::string count = std::to_string(values.size());
  require(tables % std::ssize(values) == 0,
          given + " has " + count + " values, but tables=" + std::to_string(tables) +
              "; add --set tables=" + count + ", or a multiple to repeat the list");
  return PerTable<T>(std::move(values));
}

template <class T>
PerTable<T> numbers_per_table(const AxisValue& axis, const char* single, const char* list,
                              std::int64_t min, std::int64_t max) {
  const std::string expected = std::string(std::is_integral_v<T> ? "whole " : "") +
                               "numbers from " + std::to_string(min) + " to " + std::to_string(max);
  return per_table<T>(axis, single, list, expected, [&](const std::string& item) {
    const double number = parse_number(item).value_or(-1.0).real();
    const bool fits = number >= static_cast<double>(min) && number <= static_cast<double>(max) &&
                      (!std::is_integral_v<T> || number == std::floor(number));
    return fits ? std::optional(static_cast<T>(number)) : std::nullopt;
  });
}

std::optional<RowFormat> format_named(const std::string& name) {
  for (std::size_t i = 0; i < format_names.size(); ++i) {
    if (same_name(name, format_names.at(i).own) || same_name(name, format_names.at(i).fbgemm)) {
      return static_cast<RowFormat>(i);
    }
  }
  return std::nullopt;
}

RequestConfig request_config_of(const AxisValue& axis) {
  if (axis("trace").text() != "none") {
    return {.trace = axis("trace").text()};
  }
  RequestConfig config{
      .requests = axis("requests").integer(),
      .batch = numbers_per_table<std::int64_t>(axis, "batch", "batch_list", 1, max_ids),
      .bag = numbers_per_table<std::int64_t>(axis, "bag", "bag_list", 0, max_bag),
      .lengths = one_of<Lengths>(axis("lengths"), {"fixed", "normal", "uniform"}),
      .distribution = one_of<IdDistribution>(axis("ids"), {"zipf", "power"}),
      .reuse = axis("reuse").real()};
  if (config.lengths != Lengths::fixed) {
    config.bag_spread =
        numbers_per_table<double>(axis, "bag_spread", "bag_spread_list", 0, max_bag);
  }
  if (config.distribution == IdDistribution::zipf) {
    config.alpha = numbers_per_table<double>(axis, "alpha", "alpha_list", 0, max_alpha);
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
  constexpr double max_deviations = 5.8;  // that Normal reaches
  const RequestConfig& config = workload.request_config;
  double total_rows = 0;
  double total_ids = 0;
  for (std::int64_t t = 0; t < workload.tables; ++t) {
    const std::int64_t rows = workload.rows[t];
    const double spread =
        config.bag_spread[t] * (config.lengths == Lengths::normal ? max_deviations : 1);
    const std::int64_t longest = config.bag[t] + static_cast<std::int64_t>(spread);
    const std::int64_t min_rows =
        kept_rows(workload.mixed_rows ? min_mixed_size(rows) : rows, config.pruning);
    if (config.distribution == IdDistribution::zipf && config.alpha[t] > 1 && longest > min_rows) {
      throw UsageError("tbe: with alpha above 1 a bag's ids are distinct, but a bag may ask for " +
                       std::to_string(longest) + " of a table's " + std::to_string(min_rows) +
                       " rows; set alpha=1, more rows or a smaller bag");
    }
    require(std::ssize(config.hitters) < min_rows, "there must be more rows than hitters");
    const double most_rows = static_cast<double>(rows) * (workload.mixed_rows ? 1.5 : 1);
    require(!workload.formats || most_rows <= max_rows,
            "for inference, a table may hold at most 2^31 - 1 rows");
    total_rows += most_rows;
    total_ids += static_cast<double>(config.batch[t] * std::max<std::int64_t>(longest, 1));
  }
  require(total_rows <= max_total_rows,
          "the tables may hold at most " + std::to_string(max_total_rows) + " rows in all");
  require(total_ids <= max_ids,
          "a request may hold at most " + std::to_string(max_ids) + " ids, and as many bags");
}

std::int64_t padded(std::int64_t size, std::int64_t alignment) {
  return divide_up(size, alignment) * alignment;
}

int stride_of(const Workload& workload, std::int64_t table, int dim) {
  return static_cast<int>(workload.formats
                              ? padded(row_bytes((*workload.formats)[table], dim), row_alignment)
                              : padded(dim, row_alignment / bytes_of(workload.weights)));
}

}  // namespace

Workload workload_of(const AxisValue& axis, Purpose purpose) {
  const std::string& mix = axis("mixed").text();
  Workload workload{
      .tables = axis("tables").integer(),
      .rows = numbers_per_table<std::int64_t>(axis, "rows", "rows_list", 1, max_rows),
      .dim = numbers_per_table<std::int64_t>(axis, "dim", "dim_list", 1, max_dim),
      .mixed_rows = mix == "rows" || mix == "both",
      .mixed_dims = mix == "dims" || mix == "both",
      .output = type_of(axis("output")),
      .request_config = request_config_of(axis),
      .has_batch_per_table = axis("trace") == "none" && axis("batch_list") != "none",
      .wide_ids = axis("index").text() == "i64",
      .weighted = axis("weighted").text() == "yes",
      .checks_bounds = axis("bounds").text() == "check",
      .pooling = one_of<Pooling>(axis("pooling"), {"sum", "mean", "none"}),
      .placement = one_of<Placement>(axis("placement"), {"device", "host", "cached"})};
  if (purpose == Purpose::inference) {
    workload.formats = per_table<RowFormat>(axis, "weights", "weights_list",
                                            "any of i8, i4, i2, fp8 and f16", format_named);
    workload.request_config.pruning = axis("pruning").real();
  } else {
    workload.weights = type_of(axis("weights"));
  }
  if (workload.placement == Placement::cached) {
    workload.cache_type = type_of(axis("cache_dtype"));
    workload.cache_load = axis("cache_load").real();
  }
  require_possible(workload);
  return workload;
}

Layout layout_of(const Workload& workload, RandomBits bits) {
  constexpr int quantised_table_alignment = 128;  // as in FBGEMM
  const double pruning = workload.request_config.pruning;
  Layout layout{.tables = {.count = static_cast<int>(workload.tables),
                           .common_factor = 0,
                           .weights = {.type = workload.weights}}};
  Tables& tables = layout.tables;
  for (std::int64_t t = 0; t < workload.tables; ++t) {
    const std::int64_t rows =
        workload.mixed_rows ? mixed(workload.rows[t], bits(2 * t)) : workload.rows[t];
    const std::int64_t drawn_dim = padded(mixed(workload.dim[t], bits(2 * t + 1)), 4);
    const auto dim = static_cast<int>(
        workload.mixed_dims ? std::min<std::int64_t>(drawn_dim, max_dim) : workload.dim[t]);
    const int stride = stride_of(workload, t, dim);
    layout.each.push_back({layout.elements, static_cast<Key>(tables.total_rows),
                           static_cast<Key>(rows), dim, stride, tables.total_dim});
    if (pruning > 0) {
      layout.row_maps.emplace_back(rows, pruning, RandomBits{bits(-1 - t)});
    }
    layout.elements +=
        padded(kept_rows(rows, pruning) * stride, workload.formats ? quantised_table_alignment : 1);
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
