// Prefix sums and maxima, of the whole input or of each run of equal keys.
#include <numeric>

#include "suites/primitives/standard_by_key.hpp"
#include "suites/primitives/variants.hpp"

namespace gpubench::primitives::suite {
namespace {

// Not 0, so that a scan which ignores it is wrong.
constexpr std::int64_t scan_initial = 3;

template <Operator op>
using HostOperator = std::conditional_t<op == Operator::sum, Sum, Largest>;

template <class T>
struct Scanned {
  Buffer<T> in;
  Buffer<T> out;
};

template <class T>
Scanned<T> checked_scan(Case& c, const Scan& scan, std::int64_t key_bytes = 0) {
  const std::int64_t n = c.integer("n");
  const auto in = scan.op == Operator::sum
                      ? c.input<T>(n, terms_of<T>(c.random_bits()))
                      : c.input<T>(n, Rising{c.random_bits(), ascending<T>(n)});
  if (scan.op != Operator::sum) {
    c.also_check_with("the largest item first", in, WithMarker{terms(c.random_bits()), 0, 100, 0});
  }
  const auto out = c.output<T>(n);
  c.work({.read = in.bytes() + key_bytes, .written = out.bytes(), .items = n});
  expect(c, is_scan(out, in, scan));
  return {in, out};
}

template <class T, Operator op>
void measure_inclusive(Case& c) {
  const Scanned<T> s = checked_scan<T>(c, {op});
  const std::int64_t n = s.in.size();
  measure<is_tuned<T>>(
      c, [&] { std::inclusive_scan(begin(s.in), end(s.in), begin(s.out), HostOperator<op>{}); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        thrust::inclusive_scan(policy, begin(s.in), end(s.in), begin(s.out),
                               LibraryOperator<T, op>{});
      }),
      [&](auto& calls) { calls.template inclusive_scan<op>(s.in.data(), s.out.data(), n); },
      [&](auto scratch, Stream stream) {
        primitives::inclusive_scan(s.in.data(), s.out.data(), n, op, scratch, stream);
      });
}

template <class T, Operator op>
void measure_exclusive(Case& c) {
  const Scanned<T> s = checked_scan<T>(c, {op, scan_initial});
  const std::int64_t n = s.in.size();
  const T initial = scan_initial;
  c.operands(s.in, s.out, initial);
  measure<is_tuned<T>>(
      c,
      [&] {
        std::exclusive_scan(begin(s.in), end(s.in), begin(s.out), initial, HostOperator<op>{});
      },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        thrust::exclusive_scan(policy, begin(s.in), end(s.in), begin(s.out), initial,
                               LibraryOperator<T, op>{});
      }),
      [&](auto& calls) {
        calls.template exclusive_scan<op>(s.in.data(), s.out.data(), n, initial);
      },
      [&](auto scratch, Stream stream) {
        primitives::exclusive_scan(s.in.data(), s.out.data(), n, initial, op, scratch, stream);
      });
}

template <class T>
void inclusive_scan(Case& c) {
  measure_inclusive<T, Operator::sum>(c);
}

template <class T>
void inclusive_scan_max(Case& c) {
  measure_inclusive<T, Operator::max>(c);
}

template <class T>
void exclusive_scan(Case& c) {
  measure_exclusive<T, Operator::sum>(c);
}

template <class T>
void exclusive_scan_max(Case& c) {
  measure_exclusive<T, Operator::max>(c);
}

GPUBENCH_PRIMITIVE(inclusive_scan, dtypes(numbers, compared_types))
    .declare({.summary = "The sum up to each item",
              .operands = in_and_out,
              .tuned_for = tuned_types.names()});
GPUBENCH_PRIMITIVE(inclusive_scan_max, dtypes(numbers))
    .declare({.summary = "The maximum up to each item",
              .operands = in_and_out,
              .tuned_for = tuned_types.names()});
GPUBENCH_PRIMITIVE(exclusive_scan, dtypes(numbers, compared_types))
    .declare({.summary = "The sum before each item",
              .operands = "Buffer<dtype> in, Buffer<dtype> out, dtype initial",
              .tuned_for = tuned_types.names()});
GPUBENCH_PRIMITIVE(exclusive_scan_max, dtypes(numbers))
    .declare({.summary = "The maximum before each item",
              .operands = "Buffer<dtype> in, Buffer<dtype> out, dtype initial",
              .tuned_for = tuned_types.names()});

template <class Key, class Chosen>
void inclusive_scan_by_key(Case& c) {
  using T = ValueFor<Key, Chosen>;
  const auto keys = keys_in_runs<Key>(c);
  const auto s = checked_scan<T>(c, {.keys = keys}, keys.bytes());
  const auto scan_run = [&](std::int64_t /*run*/, std::int64_t first, std::int64_t last) {
    std::inclusive_scan(begin(s.in) + first, begin(s.in) + last, begin(s.out) + first);
  };
  measure<is_wide_tuned<Key, T>>(
      c, [&] { standard::for_each_run(keys, scan_run); }, GPUBENCH_WITH_THRUST([&](auto policy) {
        thrust::inclusive_scan_by_key(policy, begin(keys), end(keys), begin(s.in), begin(s.out));
      }),
      [&](auto& calls) {
        calls.inclusive_scan_by_key(keys.data(), s.in.data(), s.out.data(), keys.size());
      },
      in_scan_scratch([&](auto scratch, Stream stream) {
        primitives::inclusive_scan_by_key(keys.data(), s.in.data(), s.out.data(), keys.size(),
                                          scratch, stream);
      }));
}

template <class Key, class Chosen>
void exclusive_scan_by_key(Case& c) {
  using T = ValueFor<Key, Chosen>;
  const auto keys = keys_in_runs<Key>(c);
  const auto s = checked_scan<T>(c, {.initial = scan_initial, .keys = keys}, keys.bytes());
  const T initial = scan_initial;
  c.operands(keys, s.in, s.out, initial);
  const auto scan_run = [&](std::int64_t /*run*/, std::int64_t first, std::int64_t last) {
    std::exclusive_scan(begin(s.in) + first, begin(s.in) + last, begin(s.out) + first, initial);
  };
  measure<is_wide_tuned<Key, T>>(
      c, [&] { standard::for_each_run(keys, scan_run); }, GPUBENCH_WITH_THRUST([&](auto policy) {
        thrust::exclusive_scan_by_key(policy, begin(keys), end(keys), begin(s.in), begin(s.out),
                                      initial);
      }),
      [&](auto& calls) {
        calls.exclusive_scan_by_key(keys.data(), s.in.data(), s.out.data(), keys.size(), initial);
      },
      in_scan_scratch([&](auto scratch, Stream stream) {
        primitives::exclusive_scan_by_key(keys.data(), s.in.data(), s.out.data(), keys.size(),
                                          initial, scratch, stream);
      }));
}

GPUBENCH_PRIMITIVE(inclusive_scan_by_key, dtypes(numbers), value_types(integers + i128))
    .declare({.summary = "The sum up to each value, within its run of equal keys",
              .operands = "Buffer<dtype> keys, Buffer<value_type> in, Buffer<value_type> out",
              .parameters = {longest_run_axis(5200, {5200})},
              .tuned_for = wide_tuned_types.names()});
GPUBENCH_PRIMITIVE(exclusive_scan_by_key, dtypes(numbers), value_types(integers + i128))
    .declare({.summary = "The sum before each value, within its run of equal keys",
              .operands = "Buffer<dtype> keys, Buffer<value_type> in, Buffer<value_type> out, "
                          "value_type initial",
              .parameters = {longest_run_axis(5200, {5200})},
              .tuned_for = wide_tuned_types.names()});

}  // namespace
}  // namespace gpubench::primitives::suite
