// Each output item depends on one or two input items.
#include <numeric>

#include "suites/primitives/variants.hpp"

namespace gpubench::primitives::suite {
namespace {

template <class T>
void copy(Case& c) {
  const std::int64_t n = c.integer("n");
  const auto in = c.input<T>(n, Keys<T>(c.random_bits(), 1));
  const auto out = c.output<T>(n);
  c.work({.read = in.bytes(), .written = out.bytes(), .items = n});
  expect(c, holds_copy(out, in));
  measure(
      c, [&] { std::copy(begin(in), end(in), begin(out)); }, GPUBENCH_WITH_THRUST([&](auto policy) {
        thrust::copy(policy, begin(in), end(in), begin(out));
      }));
}

// In the sweep `tuned` it is what the scans are held against.
GPUBENCH_PRIMITIVE(copy, dtypes(integers + floats))
    .declare({.summary = "Copies n items", .operands = in_and_out})
    .sweep("tuned", [](const Machine& machine) { return variants_on(machine); });

template <class T>
void fill(Case& c) {
  const std::int64_t n = c.integer("n");
  const T value = 42;
  const auto out = c.output<T>(n);
  c.work({.written = out.bytes(), .items = n});
  expect(c, holds("items", out, 42));
  c.operands(out, value);
  measure<is_tuned<T>>(
      c, [&] { std::fill(begin(out), end(out), value); },
      GPUBENCH_WITH_THRUST([&](auto policy) { thrust::fill(policy, begin(out), end(out), value); }),
      [&]<class Calls>(Calls& calls) {
        if constexpr (Calls::has_fill) {
          calls.fill(out.data(), n, value);
        } else {
          c.skip("CUB can fill only from version 2.8");
        }
      },
      [&](void*, auto stream) { primitives::fill(out.data(), n, value, stream); });
}

GPUBENCH_PRIMITIVE(fill, dtypes(integers + floats, compared_types))
    .declare({.summary = "Sets n items to one value",
              .operands = "Buffer<dtype> out, dtype value",
              .tuned_for = tuned_types.names()});

struct SquareInPlace {
  template <class T>
  GPUBENCH_HOST_DEVICE void operator()(T& item) const {
    item *= item;
  }
};

template <class T>
void for_each(Case& c) {
  const std::int64_t n = c.integer("n");
  const UniformInts original = terms(c.random_bits());
  const auto items = working_copy(c, c.input<T>(n, original));
  c.work({.read = items.bytes(), .written = items.bytes(), .items = n});
  c.expect(
      items, [=] GPUBENCH_HOST_DEVICE(std::int64_t i) { return original(i) * original(i); },
      Tolerance{});
  c.operands(items);
  measure(
      c, [&] { std::for_each(begin(items), end(items), SquareInPlace{}); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        thrust::for_each(policy, begin(items), end(items), SquareInPlace{});
      }));
}

GPUBENCH_PRIMITIVE(for_each, dtypes(integers + floats))
    .declare({.summary = "Squares each item in place", .operands = "Buffer<dtype> items"});

template <class T>
struct GapAfter {
  const T* offsets;

  GPUBENCH_HOST_DEVICE T operator()(std::int64_t i) const { return offsets[i + 1] - offsets[i]; }
};

template <class T>
void tabulate(Case& c) {
  const std::int64_t n = c.integer("n");
  const UniformInts offset{c.random_bits(), 0, 1 << 30};
  const auto offsets = c.input<T>(n + 1, offset);
  const auto out = c.output<T>(n);
  const GapAfter<T> gap{offsets.data()};
  c.work({.read = offsets.bytes(), .written = out.bytes(), .items = n});
  c.expect(out, [=] GPUBENCH_HOST_DEVICE(std::int64_t i) { return offset(i + 1) - offset(i); });
  measure(
      c, [&] { std::generate(begin(out), end(out), [&, i = 0L]() mutable { return gap(i++); }); },
      GPUBENCH_WITH_THRUST(
          [&](auto policy) { thrust::tabulate(policy, begin(out), end(out), gap); }));
}

GPUBENCH_PRIMITIVE(tabulate, dtypes(i32 + unsigned_words))
    .declare({.summary = "Makes each item from its index: the gap between two offsets",
              .operands = "Buffer<dtype> offsets, Buffer<dtype> out"});

// Gives the current item less `weight` times the one before it.
template <class T, class Operation>
void measure_differences(Case& c, bool is_in_place, int weight, Operation operation) {
  const std::int64_t n = c.integer("n");
  const UniformInts item = terms(c.random_bits());
  const auto original = c.input<T>(n, item);
  const auto out = is_in_place ? working_copy(c, original) : c.output<T>(n);
  const auto in = is_in_place ? out : original;
  c.work({.read = in.bytes(), .written = out.bytes(), .items = n});
  c.expect(
      out,
      [=]
      GPUBENCH_HOST_DEVICE(std::int64_t i) { return item(i) - (i > 0 ? weight * item(i - 1) : 0); },
      Tolerance{});
  c.operands(in, out);
  measure(
      c, [&] { std::adjacent_difference(begin(in), end(in), begin(out), operation); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        if constexpr (std::is_same_v<Operation, std::minus<T>>) {
          thrust::adjacent_difference(policy, begin(in), end(in), begin(out));
        } else {
          thrust::adjacent_difference(policy, begin(in), end(in), begin(out), operation);
        }
      }));
}

template <class T>
struct WeightedDifference {
  T weight;

  GPUBENCH_HOST_DEVICE T operator()(const T& item, const T& previous) const {
    return item - weight * previous;
  }
};

template <class T>
void adjacent_difference(Case& c) {
  measure_differences<T>(c, false, 1, std::minus<T>{});
}

template <class T>
void adjacent_difference_custom(Case& c) {
  measure_differences<T>(c, false, 3, WeightedDifference<T>{3});
}

template <class T>
void adjacent_difference_in_place(Case& c) {
  measure_differences<T>(c, true, 1, std::minus<T>{});
}

GPUBENCH_PRIMITIVE(adjacent_difference, dtypes(integers + floats))
    .declare({.summary = "Each item less the one before it", .operands = in_and_out});
GPUBENCH_PRIMITIVE(adjacent_difference_custom, dtypes(integers + floats))
    .declare({.summary = "Adjacent differences by an operator that the library does not know",
              .operands = in_and_out});
GPUBENCH_PRIMITIVE(adjacent_difference_in_place, dtypes(integers + floats))
    .declare({.summary = "Adjacent differences, written over the input", .operands = in_and_out});

}  // namespace
}  // namespace gpubench::primitives::suite
