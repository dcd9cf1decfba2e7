// One function that is bound by arithmetic, and BabelStream's, which are bound by memory.
#include <cmath>

#include "suites/primitives/variants.hpp"

namespace gpubench::primitives::suite {
namespace {

template <class T>
struct Fibonacci {
  GPUBENCH_HOST_DEVICE std::uint32_t operator()(T index) const {
    std::uint32_t current = 0;
    std::uint32_t next = 1;
    for (T step = 0; step < index; ++step) {
      next += current;
      current = next - current;
    }
    return current;
  }
};

template <class T>
void measure_fibonacci(Case& c) {
  const std::int64_t n = c.integer("n");
  const UniformInts index{c.random_bits(), 0, 42};
  const auto in = c.input<T>(n, index);
  const auto out = c.output<std::uint32_t>(n);
  c.work({.read = in.bytes(), .written = out.bytes(), .items = n});
  c.expect(out, [=] GPUBENCH_HOST_DEVICE(std::int64_t i) {  // Binet's formula
    return llround(pow((1 + sqrt(5.0)) / 2, static_cast<double>(index(i))) / sqrt(5.0));
  });
  measure(
      c, [&] { std::transform(begin(in), end(in), begin(out), Fibonacci<T>{}); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        thrust::transform(policy, begin(in), end(in), begin(out), by_value(Fibonacci<T>{}));
      }));
}

// What the output must be: a weighted sum of x, y and its own earlier value.
struct Weights {
  int x;
  int y;
  int earlier;
};

constexpr int stream_scalar = 3;

template <class T>
struct Streams {
  Buffer<T> x;
  Buffer<T> y;
  Buffer<T> out;
};

template <class T>
Streams<T> checked_streams(Case& c, Weights weights) {
  const std::int64_t n = c.integer("n");
  const UniformInts x = terms(c.random_bits());
  const UniformInts y = terms(c.random_bits());
  const UniformInts earlier = terms(c.random_bits());
  const Streams<T> streams{
      c.input<T>(n, x), c.input<T>(weights.y == 0 ? 0 : n, y),
      weights.earlier == 0 ? c.output<T>(n) : working_copy(c, c.input<T>(n, earlier))};
  c.work({.read = streams.x.bytes() + streams.y.bytes() + weights.earlier * streams.out.bytes(),
          .written = streams.out.bytes(),
          .items = n});
  c.expect(
      streams.out,
      [=] GPUBENCH_HOST_DEVICE(std::int64_t i) {
        return weights.x * x(i) + weights.y * y(i) + weights.earlier * earlier(i);
      },
      Tolerance{});
  c.operands(streams.x, streams.y, streams.out);
  return streams;
}

// mul, triad and nstream, by the number of their inputs.
template <class T>
struct Scaled {
  T scalar = stream_scalar;

  GPUBENCH_HOST_DEVICE T operator()(const T& x) const { return scalar * x; }
  GPUBENCH_HOST_DEVICE T operator()(const T& x, const T& y) const { return x + scalar * y; }
  GPUBENCH_HOST_DEVICE T operator()(const T& earlier, const T& x, const T& y) const {
    return earlier + x + scalar * y;
  }
};

template <class T>
void measure_mul(Case& c) {
  const Streams<T> s = checked_streams<T>(c, {stream_scalar, 0, 0});
  measure(
      c, [&] { std::transform(begin(s.x), end(s.x), begin(s.out), Scaled<T>{}); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        thrust::transform(policy, begin(s.x), end(s.x), begin(s.out), by_value(Scaled<T>{}));
      }));
}

template <class T>
void measure_binary(Case& c, Weights weights, auto function) {
  const Streams<T> s = checked_streams<T>(c, weights);
  measure(
      c, [&] { std::transform(begin(s.x), end(s.x), begin(s.y), begin(s.out), function); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        thrust::transform(policy, begin(s.x), end(s.x), begin(s.y), begin(s.out),
                          by_value(function));
      }));
}

// Finds the other two operands by the address of the first, which the library must then keep.
template <class T>
struct NstreamByAddress {
  Streams<T> streams;

  GPUBENCH_HOST_DEVICE T operator()(const T& earlier) const {
    const std::int64_t i = &earlier - streams.out.data();
    return Scaled<T>{}(earlier, streams.x[i], streams.y[i]);
  }
};

template <class T>
void measure_nstream(Case& c, [[maybe_unused]] bool needs_addresses) {
  const Streams<T> s = checked_streams<T>(c, {1, stream_scalar, 1});
  const NstreamByAddress<T> by_address{s};
  measure(
      c, [&] { std::transform(begin(s.out), end(s.out), begin(s.out), by_address); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        if (needs_addresses) {
          thrust::transform(policy, begin(s.out), end(s.out), begin(s.out), by_address);
          return;
        }
        const auto operands = thrust::make_zip_iterator(begin(s.out), begin(s.x), begin(s.y));
        thrust::transform(policy, operands, operands + s.out.size(), begin(s.out),
                          thrust::make_zip_function(by_value(Scaled<T>{})));
      }));
}

constexpr auto fibonacci_types = i32 + unsigned_words;
constexpr auto stream_types = Types<std::int8_t, std::int16_t, std::int32_t>{} + i128 + floats;

template <class T>
void transform(Case& c) {
  const std::string& function = c.text("function");
  if constexpr (decltype(fibonacci_types)::has<T>) {
    if (function == "fibonacci") {
      measure_fibonacci<T>(c);
    }
  }
  if constexpr (decltype(stream_types)::has<T>) {
    if (function == "mul") {
      measure_mul<T>(c);
    } else if (function == "add") {
      measure_binary<T>(c, {1, 1, 0}, Sum{});
    } else if (function == "triad") {
      measure_binary<T>(c, {1, stream_scalar, 0}, Scaled<T>{});
    } else if (function.starts_with("nstream")) {
      measure_nstream<T>(c, function == "nstream_stable");
    }
  }
}

const Values functions{"fibonacci", "mul", "add", "triad", "nstream", "nstream_stable"};

bool takes_its_type(const Point& point) {
  const Values types =
      point["function"] == "fibonacci" ? fibonacci_types.names() : stream_types.names();
  return std::ranges::count(types, point["dtype"]) > 0;
}

Sweep babelstream(const Machine& machine) {
  return over("n", {1 << 25, 1L << 31}) *
         over("function", Values(functions.begin() + 1, functions.end())) * variants_on(machine);
}

GPUBENCH_PRIMITIVE(transform, dtypes(stream_types + unsigned_words))
    .declare({.summary = "A function of one, two or three inputs, item by item",
              .operands = "Buffer<dtype> x, Buffer<dtype> y, Buffer<dtype> out; for fibonacci, "
                          "Buffer<dtype> in, Buffer<u32> out",
              .parameters = {{"function", functions, functions, {}}}})
    .only_if(takes_its_type)
    .sweep("babelstream", babelstream);

}  // namespace
}  // namespace gpubench::primitives::suite
