// Algorithms that keep some of their input, in its order.
#include <cmath>
#include <numeric>

#include "suites/primitives/standard_by_key.hpp"
#include "suites/primitives/variants.hpp"

namespace gpubench::primitives::suite {
namespace {

template <class T>
struct Below {
  T threshold;

  GPUBENCH_HOST_DEVICE bool operator()(const T& item) const { return item < threshold; }
};

template <class T>
struct SelectionInput {
  Buffer<T> in;
  std::int64_t threshold;  // which the share `selected` of the items is below
};

template <class T>
SelectionInput<T> selection_input(Case& c) {
  // One more than the largest item must fit in T too.
  constexpr std::int64_t levels = sizeof(T) == 1 ? 125 : 32'000;
  constexpr std::int64_t lowest = -levels / 2;
  return {c.input<T>(c.integer("n"), UniformInts{c.random_bits(), lowest, lowest + levels - 1}),
          lowest + std::llround(c.real("selected") * levels)};
}

const Parameter selected_axis{"selected", {0.544}, {1.0, 0.544, 0.0}, {.least = 0, .most = 1}};

template <class T>
void copy_if(Case& c) {
  const std::int64_t n = c.integer("n");
  const SelectionInput<T> input = selection_input<T>(c);
  const auto in = input.in;
  const Below<T> keep{static_cast<T>(input.threshold)};
  const Picks kept = reference::below(c.place(), in, input.threshold);
  const auto out = picked_output(c, "items", in, kept);
  const auto count = count_of(c, kept);
  c.work({.read = in.bytes(), .written = bytes_of<T>(size_of(kept)), .items = n});
  c.operands(in, out, keep.threshold, count);
  measure<is_tuned<T>>(
      c, [&] { count[0] = std::copy_if(begin(in), end(in), begin(out), keep) - begin(out); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        count[0] = thrust::copy_if(policy, begin(in), end(in), begin(out), keep) - begin(out);
      }),
      [&](auto& calls) { calls.copy_if(in.data(), out.data(), n, keep, count.data()); },
      [&](auto scratch, Stream s) {
        primitives::copy_if(in.data(), out.data(), n, keep.threshold, count.data(), scratch, s);
      });
}

GPUBENCH_PRIMITIVE(copy_if, dtypes(integers + floats + Types<Record>{}, compared_types))
    .declare({.summary = "The items below a threshold",
              .operands = "Buffer<dtype> in, Buffer<dtype> out, dtype threshold, Buffer<i64> count",
              .parameters = {selected_axis},
              .tuned_for = tuned_types.names()});

template <class T>
void partition(Case& c) {
  const std::int64_t n = c.integer("n");
  const SelectionInput<T> input = selection_input<T>(c);
  const auto in = input.in;
  const Below<T> keep{static_cast<T>(input.threshold)};
  const Picks kept = reference::below(c.place(), in, input.threshold);
  const Picks others = reference::not_below(c.place(), in, input.threshold);
  // CUB fills n items from both ends. The others need room for a longer second part, since the test
  // for a cached result gives the input other values.
  const bool is_cub = c.text("variant") == "cub";
  const auto out = c.output<T>(is_cub ? n : size_of(kept) + n);
  const auto count = count_of(c, kept);
  const Buffer<T> rest(out.data() + size_of(kept), size_of(others));
  const Column rest_in_order =
      is_cub ? Column(rest).reversed() : Column(out).part(size_of(kept), n);
  c.work({.read = in.bytes(), .written = in.bytes(), .items = n});
  expect(c, holds_picks("selected items", Column(out).part(0, size_of(kept)), in, kept));
  expect(c, holds_picks("other items", rest_in_order, in, others));
  c.operands(in, Buffer<T>(out.data(), size_of(kept)), rest, keep.threshold, count);
  const auto note_count = [&](auto ends) { count[0] = ends.first - begin(out); };
  measure<is_tuned<T>>(
      c,
      [&] { note_count(std::partition_copy(begin(in), end(in), begin(out), begin(rest), keep)); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        note_count(
            thrust::partition_copy(policy, begin(in), end(in), begin(out), begin(rest), keep));
      }),
      [&](auto& calls) { calls.partition(in.data(), out.data(), n, keep, count.data()); },
      [&](auto scratch, Stream s) {
        primitives::partition(in.data(), out.data(), rest.data(), n, keep.threshold, count.data(),
                              scratch, s);
      });
}

GPUBENCH_PRIMITIVE(partition, dtypes(numbers, compared_types))
    .declare(
        {.summary = "The items below a threshold, and then the others",
         .operands = "Buffer<dtype> in, Buffer<dtype> below, Buffer<dtype> rest, dtype threshold, "
                     "Buffer<i64> count",
         .parameters = {selected_axis},
         .tuned_for = tuned_types.names()});

template <class T>
void unique(Case& c) {
  const std::int64_t n = c.integer("n");
  const auto in = keys_in_runs<T>(c);
  const Picks heads = reference::run_heads(c.place(), in);
  const auto out = picked_output(c, "items", in, heads);
  const auto count = count_of(c, heads);
  c.work({.read = in.bytes(), .written = bytes_of<T>(size_of(heads)), .items = n});
  measure<is_tuned<T>>(
      c, [&] { count[0] = std::unique_copy(begin(in), end(in), begin(out)) - begin(out); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        count[0] = thrust::unique_copy(policy, begin(in), end(in), begin(out)) - begin(out);
      }),
      [&](auto& calls) { calls.unique(in.data(), out.data(), n, count.data()); },
      [&](auto scratch, Stream s) {
        primitives::unique(in.data(), out.data(), n, count.data(), scratch, s);
      });
}

GPUBENCH_PRIMITIVE(unique, dtypes(numbers, compared_types))
    .declare({.summary = "The first item of each run of equal ones",
              .operands = "Buffer<dtype> in, Buffer<dtype> out, Buffer<i64> count",
              .parameters = {longest_run_axis(8, {1, 4, 8})},
              .tuned_for = tuned_types.names()});

constexpr const char* pairs_in_and_out =
    "Buffer<dtype> keys, Buffer<value_type> values, Buffer<dtype> out_keys, "
    "Buffer<value_type> out_values, Buffer<i64> count";

template <class Key, class Chosen>
void unique_by_key(Case& c) {
  using T = ValueFor<Key, Chosen>;
  const std::int64_t n = c.integer("n");
  const auto keys = keys_in_runs<Key>(c);
  const auto values = c.input<T>(n, Keys<T>(c.random_bits(), 1));
  const Picks heads = reference::run_heads(c.place(), keys);
  const auto out_keys = picked_output(c, "keys", keys, heads);
  const auto out_values = picked_output(c, "values", values, heads);
  const auto count = count_of(c, heads);
  c.work({.read = keys.bytes() + bytes_of<T>(size_of(heads)),
          .written = bytes_of<Key, T>(size_of(heads)),
          .items = n});
  const auto keep_head = [&](std::int64_t run, std::int64_t first, std::int64_t /*last*/) {
    out_keys[run] = keys[first];
    out_values[run] = values[first];
  };
  measure<is_wide_tuned<Key, T>>(
      c, [&] { count[0] = standard::for_each_run(keys, keep_head); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        const auto ends = thrust::unique_by_key_copy(policy, begin(keys), end(keys), begin(values),
                                                     begin(out_keys), begin(out_values));
        count[0] = ends.first - begin(out_keys);
      }),
      [&](auto& calls) {
        calls.unique_by_key(keys.data(), values.data(), out_keys.data(), out_values.data(), n,
                            count.data());
      },
      in_scan_scratch([&](auto scratch, Stream s) {
        primitives::unique_by_key(keys.data(), values.data(), out_keys.data(), out_values.data(), n,
                                  count.data(), scratch, s);
      }));
}

GPUBENCH_PRIMITIVE(unique_by_key, dtypes(integers + i128),
                   value_types(numbers + unsigned_words +
                               Types<std::uint8_t, std::uint16_t, __uint128_t>{}))
    .declare({.summary = "The first key and value of each run of equal keys",
              .operands = pairs_in_and_out,
              .parameters = {longest_run_axis(8, {1, 8})},
              .tuned_for = wide_tuned_types.names()});

template <class Key, class Chosen>
void reduce_by_key(Case& c) {
  using T = ValueFor<Key, Chosen>;
  const std::int64_t n = c.integer("n");
  const auto keys = keys_in_runs<Key>(c);
  const auto values = c.input<T>(n, terms_of<T>(c.random_bits()));
  const Picks heads = reference::run_heads(c.place(), keys);
  const auto run_keys = picked_output(c, "keys", keys, heads);
  const auto sums = c.output<T>(n + spare_items);
  const auto count = count_of(c, heads);
  c.work({.read = bytes_of<Key, T>(n), .written = bytes_of<Key, T>(size_of(heads)), .items = n});
  expect(c, holds_run_sums(sums, values, heads));
  const auto sum_run = [&](std::int64_t run, std::int64_t first, std::int64_t last) {
    run_keys[run] = keys[first];
    sums[run] = std::reduce(begin(values) + first, begin(values) + last);
  };
  measure<is_tuned<Key> && std::is_same_v<Key, T>>(
      c, [&] { count[0] = standard::for_each_run(keys, sum_run); },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        const auto ends = thrust::reduce_by_key(policy, begin(keys), end(keys), begin(values),
                                                begin(run_keys), begin(sums));
        count[0] = ends.first - begin(run_keys);
      }),
      [&](auto& calls) {
        calls.reduce_by_key(keys.data(), values.data(), run_keys.data(), sums.data(), n,
                            count.data());
      },
      [&](auto scratch, Stream s) {
        primitives::reduce_by_key(keys.data(), values.data(), run_keys.data(), sums.data(), n,
                                  count.data(), scratch, s);
      });
}

GPUBENCH_PRIMITIVE(reduce_by_key, dtypes(numbers, compared_types), value_types(numbers))
    .declare({.summary = "The key and the sum of the values of each run of equal keys",
              .operands = pairs_in_and_out,
              .parameters = {longest_run_axis(8, {1, 4, 8})},
              .tuned_for = tuned_types.names()});

}  // namespace
}  // namespace gpubench::primitives::suite
