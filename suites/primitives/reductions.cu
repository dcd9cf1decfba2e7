// Algorithms that read their input and give one number.
#include <numeric>

#include "suites/primitives/variants.hpp"

namespace gpubench::primitives::suite {
namespace {

template <class T>
void reduce(Case& c) {
  const std::int64_t n = c.integer("n");
  const auto in = c.input<T>(n, terms_of<T>(c.random_bits()));
  const auto sum = scalar_output<T>(c);
  c.work({.read = in.bytes(), .items = n});
  expect(c, holds("sums", sum, reference::sum_of_products(c.place(), in)));
  measure<is_tuned<T>>(
      c, [&] { sum[0] = std::reduce(begin(in), end(in)); }, GPUBENCH_WITH_THRUST([&](auto policy) {
        sum[0] = thrust::reduce(policy, begin(in), end(in));
      }),
      [&](auto& calls) { calls.sum(in.data(), n, sum.data()); },
      [&](auto scratch, Stream s) { primitives::reduce(in.data(), n, sum.data(), scratch, s); });
}

GPUBENCH_PRIMITIVE(reduce, dtypes(integers + floats, compared_types))
    .declare({.summary = "The sum of n items",
              .operands = "Buffer<dtype> in, Buffer<dtype> sum",
              .tuned_for = tuned_types.names()});

template <class T>
void inner_product(Case& c) {
  const std::int64_t n = c.integer("n");
  const auto a = c.input<T>(n, factors(c.random_bits()));
  const auto b = c.input<T>(n, factors(c.random_bits()));
  const auto sum = scalar_output<T>(c);
  c.work({.read = a.bytes() + b.bytes(), .items = n});
  expect(c, holds("sums", sum, reference::sum_of_products(c.place(), a, b)));
  measure(
      c, [&] { sum[0] = std::inner_product(begin(a), end(a), begin(b), T{}); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        sum[0] = thrust::inner_product(policy, begin(a), end(a), begin(b), T{});
      }));
}

GPUBENCH_PRIMITIVE(inner_product, dtypes(numbers))
    .declare({.summary = "The sum of the products of two inputs",
              .operands = "Buffer<dtype> a, Buffer<dtype> b, Buffer<dtype> sum"});

// Unlike squares, cubes cancel, so that a sum of floats stays exact.
template <class T>
struct Cube {
  GPUBENCH_HOST_DEVICE T operator()(const T& item) const { return item * item * item; }
};

template <class T>
void transform_reduce(Case& c) {
  const std::int64_t n = c.integer("n");
  const auto in = c.input<T>(n, factors(c.random_bits()));
  const auto sum = scalar_output<T>(c);
  c.work({.read = in.bytes(), .items = n});
  expect(c, holds("sums", sum, reference::sum_of_products(c.place(), in, in, in)));
  measure(
      c, [&] { sum[0] = std::transform_reduce(begin(in), end(in), T{}, Sum{}, Cube<T>{}); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        sum[0] = thrust::transform_reduce(policy, begin(in), end(in), Cube<T>{}, T{}, Plus<T>{});
      }));
}

GPUBENCH_PRIMITIVE(transform_reduce, dtypes(numbers))
    .declare({.summary = "The sum of the cubes of n items",
              .operands = "Buffer<dtype> in, Buffer<dtype> sum"});

// Beyond the range of terms().
constexpr std::int64_t outlier = -100;

// One number says little, so a search must also find a lone outlier wherever it is, and none at n.
template <class T>
void also_check_lone_outliers(Case& c, Buffer<T> in, UniformInts items) {
  const RandomBits bits = c.random_bits();
  const std::int64_t n = in.size();
  const auto anywhere = [&](int turn) { return static_cast<std::int64_t>(bits(turn) % n); };
  for (const std::int64_t at : {std::int64_t{0}, anywhere(0), anywhere(1), n - 1, n}) {
    c.also_check_with(at < n ? "a lone outlier at " + std::to_string(at) : "no outlier", in,
                      WithMarker{items, at, outlier, at});
  }
}

template <class T>
void min_element(Case& c) {
  const std::int64_t n = c.integer("n");
  const UniformInts items = terms(c.random_bits());
  const auto in = c.input<T>(n, WithMarker{items, n - n / 4 - 1, outlier});
  also_check_lone_outliers(c, in, items);
  const auto index = scalar_output(c);
  c.work({.read = in.bytes(), .items = n});
  expect(c, holds_first_smallest(index, in));
  measure<is_tuned<T>>(
      c, [&] { index[0] = std::min_element(begin(in), end(in)) - begin(in); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        index[0] = thrust::min_element(policy, begin(in), end(in)) - begin(in);
      }),
      [&](auto& calls) { calls.min_element(in.data(), n, index.data()); },
      [&](auto scratch, Stream s) {
        primitives::min_element(in.data(), n, index.data(), scratch, s);
      });
}

GPUBENCH_PRIMITIVE(min_element, dtypes(integers + floats, compared_types))
    .declare({.summary = "The position of the first smallest item",
              .operands = "Buffer<dtype> in, Buffer<i64> index",
              .tuned_for = tuned_types.names()});

const Parameter prefix_axis{"prefix", {1.0}, {1.0, 0.5, 0.0}, {.least = 0, .most = 1}};

// Outliers follow the prefix.
template <class T>
Buffer<T> with_outliers(Case& c, UniformInts items) {
  const std::int64_t n = c.integer("n");
  const auto prefix = static_cast<std::int64_t>(c.real("prefix") * static_cast<double>(n));
  const auto in = c.input<T>(n, WithMarker{items, prefix, outlier});
  also_check_lone_outliers(c, in, items);
  return in;
}

template <class T>
void find(Case& c) {
  const std::int64_t n = c.integer("n");
  const auto in = with_outliers<T>(c, terms(c.random_bits()));
  const auto index = scalar_output(c);
  const T wanted = outlier;
  const std::int64_t needed = std::min(reference::first_equal(c.place(), in, outlier) + 1, n);
  c.work({.read = bytes_of<T>(needed), .items = needed});
  expect(c, holds_first_equal(index, in, outlier));
  c.operands(in, wanted, index);
  measure<is_tuned<T>>(
      c, [&] { index[0] = std::find(begin(in), end(in), wanted) - begin(in); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        index[0] = thrust::find(policy, begin(in), end(in), wanted) - begin(in);
      }),
      [&](auto& calls) { calls.find(in.data(), n, wanted, index.data()); },
      [&](auto scratch, Stream s) {
        primitives::find(in.data(), n, wanted, index.data(), scratch, s);
      });
}

GPUBENCH_PRIMITIVE(find, dtypes(integers + floats, compared_types))
    .declare({.summary = "The position of a value that first occurs after a prefix of the input",
              .operands = "Buffer<dtype> in, dtype wanted, Buffer<i64> index",
              .parameters = {prefix_axis},
              .tuned_for = tuned_types.names()});

template <class T>
void equal(Case& c) {
  const std::int64_t n = c.integer("n");
  const UniformInts items = terms(c.random_bits());
  const auto a = c.input<T>(n, items);
  const auto b = with_outliers<T>(c, items);
  const auto are_equal = scalar_output(c);
  const std::int64_t needed = std::min(reference::first_difference(c.place(), a, b) + 1, n);
  c.work({.read = bytes_of<T, T>(needed), .items = needed});
  expect(c, holds_equality(are_equal, a, b));
  measure<is_tuned<T>>(
      c, [&] { are_equal[0] = std::equal(begin(a), end(a), begin(b)); },
      GPUBENCH_WITH_THRUST(
          [&](auto policy) { are_equal[0] = thrust::equal(policy, begin(a), end(a), begin(b)); }),
      [&](auto& calls) { calls.equal(a.data(), b.data(), n, are_equal.data()); },
      [&](auto scratch, Stream s) {
        primitives::equal(a.data(), b.data(), n, are_equal.data(), scratch, s);
      });
}

GPUBENCH_PRIMITIVE(equal, dtypes(tuned_types + unsigned_words, compared_types))
    .declare({.summary = "Whether two inputs with a common prefix are the same",
              .operands = "Buffer<dtype> a, Buffer<dtype> b, Buffer<i64> are_equal",
              .parameters = {prefix_axis},
              .tuned_for = tuned_types.names()});

}  // namespace
}  // namespace gpubench::primitives::suite
