// Algorithms on sorted input: merging, set operations and searches.
#include <cmath>

#include "suites/primitives/standard_by_key.hpp"
#include "suites/primitives/variants.hpp"

namespace gpubench::primitives::suite {
namespace {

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

  // For the tuned kernels.
  SortedRange<T> a() const { return {keys.data(), split}; }
  SortedRange<T> b() const { return {middle(), keys.size() - split}; }
};

template <class T>
inline constexpr auto merge_bytes = [](auto n) { return merge_workspace_bytes<T>(n); };

constexpr SetOperation set_operation_of(Combination combination) {
  switch (combination) {
    case Combination::intersection:
      return SetOperation::intersection;
    case Combination::difference:
      return SetOperation::difference;
    case Combination::symmetric_difference:
      return SetOperation::symmetric_difference;
    default:
      return SetOperation::set_union;
  }
}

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
  constexpr bool is_merge = combination == Combination::merge;
  // A merge's length is known beforehand, so CUB and the tuned kernel do not give it.
  const auto count = is_merge && is_cub_or_tuned(c) ? Buffer<std::int64_t>{} : count_of(c, picks);
  c.work({.read = in.bytes(), .written = bytes_of<T>(size_of(picks)), .items = in.size()});
  c.operands(ranges.first(in), ranges.second(in), out, count);
  const auto standard = [&] {
    count[0] =
        combine_on_host<combination>(begin(in), middle, middle, end(in), begin(out)) - begin(out);
  };
  const auto with_thrust = GPUBENCH_WITH_THRUST([&](auto policy) {
    count[0] = algorithm(policy, begin(in), middle, middle, end(in), begin(out)) - begin(out);
  });
  if constexpr (is_merge) {
    const auto with_cub = [&]<class Calls>(Calls& calls) {
      if constexpr (Calls::has_merge) {
        calls.merge(in.data(), ranges.a().count, middle, ranges.b().count, out.data());
      } else {
        c.skip("the variant cub merges only from CUB 2.8");
      }
    };
    const auto tuned = [&](auto workspace, Stream stream) {
      primitives::merge(ranges.a(), ranges.b(), out.data(), workspace, stream);
    };
    measure<is_wide_tuned<T>>(c, standard, with_thrust, with_cub,
                              in_workspace(merge_bytes<T>, tuned));
  } else {
    const auto tuned = [&](auto workspace, Stream stream) {
      set_operation(set_operation_of(combination), ranges.a(), ranges.b(), out.data(), count.data(),
                    workspace, stream);
    };
    measure<is_wide_tuned<T>>(c, standard, with_thrust, nullptr,
                              in_workspace(merge_bytes<T>, tuned));
  }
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
  const auto with_thrust = GPUBENCH_WITH_THRUST([&](auto policy) {
    const auto call = [&](auto... value_ranges) {
      return algorithm(policy, begin(keys), ranges.middle(), ranges.middle(), end(keys),
                       value_ranges..., begin(out_keys), begin(out_values));
    };
    if constexpr (combination == Combination::intersection) {  // it needs no second values
      count[0] = call(begin(values)).first - begin(out_keys);
    } else {
      count[0] = call(begin(values), begin(values) + ranges.split).first - begin(out_keys);
    }
  });
  const auto tuned = [&](auto workspace, Stream stream) {
    SortedRange<Key> a = ranges.a();
    SortedRange<Key> b = ranges.b();
    a.values = reinterpret_cast<const Key*>(values.data());
    b.values = a.values + ranges.split;
    set_operation_by_key(set_operation_of(combination), a, b, out_keys.data(), out_values.data(),
                         count.data(), workspace, stream);
  };
  measure<is_wide_tuned<Key, T>>(c, combine_pairs, with_thrust, nullptr,
                                 in_workspace(merge_bytes<Key>, tuned));
}

constexpr const char* two_ranges =
    "Buffer<dtype> a, Buffer<dtype> b, Buffer<dtype> out, Buffer<i64> count";
constexpr const char* two_ranges_of_pairs =
    "Buffer<dtype> a, Buffer<dtype> b, Buffer<value_type> a_values, Buffer<value_type> b_values, "
    "Buffer<dtype> out_keys, Buffer<value_type> out_values, Buffer<i64> count";

const std::vector<Parameter> two_range_axes{
    entropy_axis({1.0, 0.201}), {"split", {50}, {25, 50, 75}, {.least = 0, .most = 100}}};

Description without_cub(std::string summary, std::string operands,
                        std::vector<Parameter> parameters) {
  return {std::move(summary), std::move(operands), std::move(parameters), wide_tuned_types.names(),
          false};
}

// NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot stand in parentheses
#define GPUBENCH_THRUST_ALGORITHM(name) \
  GPUBENCH_WITH_THRUST([](auto... arguments) { return thrust::name(arguments...); })

// The benchmarks `name` and `name_by_key`.
#define GPUBENCH_SET_OPERATION(name, combination, result)                               \
  template <class T>                                                                    \
  void name(Case& c) {                                                                  \
    measure_keys<T, combination>(c, GPUBENCH_THRUST_ALGORITHM(name));                   \
  }                                                                                     \
  template <class Key, class Chosen>                                                    \
  void name##_by_key(Case& c) {                                                         \
    measure_pairs<Key, ValueFor<Key, Chosen>, combination>(                             \
        c, GPUBENCH_THRUST_ALGORITHM(name##_by_key));                                   \
  }                                                                                     \
  GPUBENCH_PRIMITIVE(name, dtypes(integers))                                            \
      .declare(without_cub("The keys " result, two_ranges, two_range_axes));            \
  GPUBENCH_PRIMITIVE(name##_by_key, dtypes(integers),                                   \
                     value_types(Types<std::int8_t, std::int64_t>{}))                   \
      .declare(without_cub("The keys, with their values, " result, two_ranges_of_pairs, \
                           two_range_axes))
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
              .parameters = two_range_axes,
              .tuned_for = wide_tuned_types.names()});

// Every other needle is among the first n keys, since random wide keys would hardly ever be found.
template <class T>
struct Needles {
  Keys<T> keys;
  std::int64_t n;

  GPUBENCH_HOST_DEVICE T operator()(std::int64_t i) const { return keys(i % 2 == 0 ? i : n + i); }
};

// search_one(sorted range, needle) is for the host, algorithm(policy, ...) is Thrust's, and
// tuned(...) is ours.
template <class T, class Result>
void measure_search(Case& c, auto make_check, auto search_one, [[maybe_unused]] auto algorithm,
                    auto tuned) {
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
  measure<is_wide_tuned<T>>(
      c, [&] { std::transform(begin(needles), end(needles), begin(out), search); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        algorithm(policy, begin(sorted), end(sorted), begin(needles), end(needles), begin(out));
      }),
      nullptr,
      in_workspace([](auto keys_in_all) { return search_workspace_bytes<T>(keys_in_all); },
                   [&](auto workspace, Stream stream) {
                     tuned(SortedRange<T>{sorted.data(), n}, needles.data(), needles.size(),
                           out.data(), workspace, stream);
                   }));
}

template <class T>
void binary_search(Case& c) {
  measure_search<T, std::uint8_t>(
      c, holds_presence,
      [](T* first, T* last, T key) { return std::binary_search(first, last, key); },
      GPUBENCH_THRUST_ALGORITHM(binary_search),
      [](auto... arguments) { primitives::binary_search(arguments...); });
}

template <class T>
void lower_bound(Case& c) {
  measure_search<T, std::int64_t>(
      c, std::bind_front(holds_bounds, Bound::lower),
      [](T* first, T* last, T key) { return std::lower_bound(first, last, key) - first; },
      GPUBENCH_THRUST_ALGORITHM(lower_bound),
      [](auto... arguments) { primitives::lower_bound(arguments...); });
}

template <class T>
void upper_bound(Case& c) {
  measure_search<T, std::int64_t>(
      c, std::bind_front(holds_bounds, Bound::upper),
      [](T* first, T* last, T key) { return std::upper_bound(first, last, key) - first; },
      GPUBENCH_THRUST_ALGORITHM(upper_bound),
      [](auto... arguments) { primitives::upper_bound(arguments...); });
}

const Parameter needles_axis{"needles", {25}, {1, 25, 50}, {.least = 1, .most = 100}};

GPUBENCH_PRIMITIVE(binary_search, dtypes(integers))
    .declare(without_cub("Whether each needle is among n sorted keys",
                         "Buffer<dtype> sorted, Buffer<dtype> needles, Buffer<u8> out",
                         {needles_axis}));
GPUBENCH_PRIMITIVE(lower_bound, dtypes(integers))
    .declare(without_cub("How many of n sorted keys are below each needle",
                         "Buffer<dtype> sorted, Buffer<dtype> needles, Buffer<i64> out",
                         {needles_axis}));
GPUBENCH_PRIMITIVE(upper_bound, dtypes(integers))
    .declare(without_cub("How many of n sorted keys are not above each needle",
                         "Buffer<dtype> sorted, Buffer<dtype> needles, Buffer<i64> out",
                         {needles_axis}));

}  // namespace
}  // namespace gpubench::primitives::suite
