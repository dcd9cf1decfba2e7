// Algorithms on sorted input: merging, set operations and searches.
#include <cmath>

#include "suites/primitives/standard_by_key.hpp"
#include "suites/primitives/variants.hpp"

namespace gpubench::primitives::suite {
namespace {

// Untimed. Were the library to sort wrongly, the case's checks would fail.
template <class T>
void sort_input(Place place, T* first, T* last) {
  if (place.on_host) {
    std::sort(first, last);
    return;
  }
#if defined(GPUBENCH_COMPILES_KERNELS)
  ScratchPool pool(place);
  thrust::sort(policy_for(pool, place.stream), first, last);
  gpu::check(GPUBENCH_API(StreamSynchronize)(place.stream), "sorting an input");
#endif
}

std::int64_t percent_of_n(const Case& c, std::string_view axis) {
  return std::llround(c.real(axis) / 100 * static_cast<double>(c.integer("n")));
}

template <class T>
struct TwoRanges {
  Buffer<T> keys;
  std::int64_t split;

  T* middle() const { return keys.data() + split; }

  // Of the keys, or of their values.
  template <class Item>
  Buffer<Item> first(Buffer<Item> items) const {
    return {items.data(), split};
  }
  template <class Item>
  Buffer<Item> second(Buffer<Item> items) const {
    return {items.data() + split, items.size() - split};
  }
};

template <class T>
TwoRanges<T> two_sorted_ranges(Case& c) {
  const auto keys = c.input<T>(c.integer("n"), Keys<T>(c.random_bits(), c.real("entropy")));
  const TwoRanges<T> ranges{keys, percent_of_n(c, "split")};
  sort_input(c.place(), begin(keys), ranges.middle());
  sort_input(c.place(), ranges.middle(), end(keys));
  return ranges;
}

template <Combination combination>
auto combine_on_host(auto... arguments) {
  if constexpr (combination == Combination::merge) {
    return std::merge(arguments...);
  } else if constexpr (combination == Combination::set_union) {
    return std::set_union(arguments...);
  } else if constexpr (combination == Combination::intersection) {
    return std::set_intersection(arguments...);
  } else if constexpr (combination == Combination::difference) {
    return std::set_difference(arguments...);
  } else {
    return std::set_symmetric_difference(arguments...);
  }
}

// algorithm(policy, first range, second range, output) is Thrust's.
template <class T, Combination combination>
void measure_keys(Case& c, [[maybe_unused]] auto algorithm) {
  const TwoRanges<T> ranges = two_sorted_ranges<T>(c);
  const auto in = ranges.keys;
  T* const middle = ranges.middle();
  const Picks picks = reference::combined(c.place(), in, ranges.split, combination);
  const auto out = picked_output(c, "keys", in, picks);
  const auto count = count_of(c, picks);
  c.work({.read = in.bytes(), .written = bytes_of<T>(size_of(picks)), .items = in.size()});
  c.operands(ranges.first(in), ranges.second(in), out, count);
  measure(
      c,
      [&] {
        count[0] = combine_on_host<combination>(begin(in), middle, middle, end(in), begin(out)) -
                   begin(out);
      },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        count[0] = algorithm(policy, begin(in), middle, middle, end(in), begin(out)) - begin(out);
      }));
}

template <class Key, class T, Combination combination>
void measure_pairs(Case& c, [[maybe_unused]] auto algorithm) {
  const TwoRanges<Key> ranges = two_sorted_ranges<Key>(c);
  const auto keys = ranges.keys;
  const auto values = c.input<T>(keys.size(), Keys<T>(c.random_bits(), 1));
  const Picks picks = reference::combined(c.place(), keys, ranges.split, combination);
  const auto out_keys = picked_output(c, "keys", keys, picks);
  const auto out_values = picked_output(c, "values", values, picks);
  const auto count = count_of(c, picks);
  c.work({.read = keys.bytes() + bytes_of<T>(size_of(picks)),
          .written = bytes_of<Key, T>(size_of(picks)),
          .items = keys.size()});
  c.operands(ranges.first(keys), ranges.second(keys), ranges.first(values), ranges.second(values),
             out_keys, out_values, count);
  const auto combine_pairs = [&] {
    const auto pairs = standard::zipped(keys, values);
    const auto middle = pairs.begin() + ranges.split;
    std::vector<std::pair<Key, T>> out;
    combine_on_host<combination>(pairs.begin(), middle, middle, pairs.end(),
                                 std::back_inserter(out), standard::ByKey{});
    standard::unzip(out, out_keys, out_values);
    count[0] = std::ssize(out);
  };
  measure(c, combine_pairs, GPUBENCH_WITH_THRUST([&](auto policy) {
            const auto call = [&](auto... value_ranges) {
              return algorithm(policy, begin(keys), ranges.middle(), ranges.middle(), end(keys),
                               value_ranges..., begin(out_keys), begin(out_values));
            };
            if constexpr (combination == Combination::intersection) {  // it needs no second values
              count[0] = call(begin(values)).first - begin(out_keys);
            } else {
              count[0] = call(begin(values), begin(values) + ranges.split).first - begin(out_keys);
            }
          }));
}

constexpr const char* two_ranges =
    "Buffer<dtype> a, Buffer<dtype> b, Buffer<dtype> out, Buffer<i64> count";
constexpr const char* two_ranges_of_pairs =
    "Buffer<dtype> a, Buffer<dtype> b, Buffer<value_type> a_values, Buffer<value_type> b_values, "
    "Buffer<dtype> out_keys, Buffer<value_type> out_values, Buffer<i64> count";

const std::vector<Parameter> two_range_axes{
    entropy_axis({1.0, 0.201}), {"split", {50}, {25, 50, 75}, {.least = 0, .most = 100}}};

// NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot stand in parentheses
#define GPUBENCH_THRUST_ALGORITHM(name) \
  GPUBENCH_WITH_THRUST([](auto... arguments) { return thrust::name(arguments...); })

// The benchmarks `name` and `name_by_key`.
#define GPUBENCH_SET_OPERATION(name, combination, result)                                         \
  template <class T>                                                                              \
  void name(Case& c) {                                                                            \
    measure_keys<T, combination>(c, GPUBENCH_THRUST_ALGORITHM(name));                             \
  }                                                                                               \
  template <class Key, class Chosen>                                                              \
  void name##_by_key(Case& c) {                                                                   \
    measure_pairs<Key, ValueFor<Key, Chosen>, combination>(                                       \
        c, GPUBENCH_THRUST_ALGORITHM(name##_by_key));                                             \
  }                                                                                               \
  GPUBENCH_PRIMITIVE(name, dtypes(integers))                                                      \
      .declare(                                                                                   \
          {.summary = "The keys " result, .operands = two_ranges, .parameters = two_range_axes}); \
  GPUBENCH_PRIMITIVE(name##_by_key, dtypes(integers),                                             \
                     value_types(Types<std::int8_t, std::int64_t>{}))                             \
      .declare({.summary = "The keys, with their values, " result,                                \
                .operands = two_ranges_of_pairs,                                                  \
                .parameters = two_range_axes})
// NOLINTEND(bugprone-macro-parentheses)

GPUBENCH_SET_OPERATION(set_union, Combination::set_union, "in either of two sorted ranges");
GPUBENCH_SET_OPERATION(set_intersection, Combination::intersection, "in both of two sorted ranges");
GPUBENCH_SET_OPERATION(set_difference, Combination::difference,
                       "in only the first of two sorted ranges");
GPUBENCH_SET_OPERATION(set_symmetric_difference, Combination::symmetric_difference,
                       "in only one of two sorted ranges");

template <class T>
void merge(Case& c) {
  measure_keys<T, Combination::merge>(c, GPUBENCH_THRUST_ALGORITHM(merge));
}

GPUBENCH_PRIMITIVE(merge, dtypes(integers + floats))
    .declare({.summary = "Merges two sorted ranges",
              .operands = two_ranges,
              .parameters = two_range_axes});

// Every other needle is among the first n keys, since random wide keys would hardly ever be found.
template <class T>
struct Needles {
  Keys<T> keys;
  std::int64_t n;

  GPUBENCH_HOST_DEVICE T operator()(std::int64_t i) const { return keys(i % 2 == 0 ? i : n + i); }
};

// search_one(sorted range, needle) is for the host, and algorithm(policy, ...) is Thrust's.
template <class T, class Result>
void measure_search(Case& c, auto make_check, auto search_one, [[maybe_unused]] auto algorithm) {
  const std::int64_t n = c.integer("n");
  const Keys<T> keys(c.random_bits(), 1);
  const auto sorted = c.input<T>(n, keys);
  sort_input(c.place(), begin(sorted), end(sorted));
  const auto needles =
      c.input<T>(std::max<std::int64_t>(percent_of_n(c, "needles"), 1), Needles<T>{keys, n});
  const auto out = c.output<Result>(needles.size());
  c.work({.read = needles.bytes(), .written = out.bytes(), .items = needles.size()});
  expect(c, make_check(out, sorted, needles));
  const auto search = [&](T needle) { return search_one(begin(sorted), end(sorted), needle); };
  measure(
      c, [&] { std::transform(begin(needles), end(needles), begin(out), search); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        algorithm(policy, begin(sorted), end(sorted), begin(needles), end(needles), begin(out));
      }));
}

template <class T>
void binary_search(Case& c) {
  measure_search<T, std::uint8_t>(
      c, holds_presence,
      [](T* first, T* last, T key) { return std::binary_search(first, last, key); },
      GPUBENCH_THRUST_ALGORITHM(binary_search));
}

template <class T>
void lower_bound(Case& c) {
  measure_search<T, std::int64_t>(
      c, std::bind_front(holds_bounds, Bound::lower),
      [](T* first, T* last, T key) { return std::lower_bound(first, last, key) - first; },
      GPUBENCH_THRUST_ALGORITHM(lower_bound));
}

template <class T>
void upper_bound(Case& c) {
  measure_search<T, std::int64_t>(
      c, std::bind_front(holds_bounds, Bound::upper),
      [](T* first, T* last, T key) { return std::upper_bound(first, last, key) - first; },
      GPUBENCH_THRUST_ALGORITHM(upper_bound));
}

const Parameter needles_axis{"needles", {25}, {1, 25, 50}, {.least = 1, .most = 100}};

GPUBENCH_PRIMITIVE(binary_search, dtypes(integers))
    .declare({.summary = "Whether each needle is among n sorted keys",
              .operands = "Buffer<dtype> sorted, Buffer<dtype> needles, Buffer<u8> out",
              .parameters = {needles_axis}});
GPUBENCH_PRIMITIVE(lower_bound, dtypes(integers))
    .declare({.summary = "How many of n sorted keys are below each needle",
              .operands = "Buffer<dtype> sorted, Buffer<dtype> needles, Buffer<i64> out",
              .parameters = {needles_axis}});
GPUBENCH_PRIMITIVE(upper_bound, dtypes(integers))
    .declare({.summary = "How many of n sorted keys are not above each needle",
              .operands = "Buffer<dtype> sorted, Buffer<dtype> needles, Buffer<i64> out",
              .parameters = {needles_axis}});

}  // namespace
}  // namespace gpubench::primitives::suite
