// Algorithms that reorder their input.
#include <random>

#include "suites/primitives/standard_by_key.hpp"
#include "suites/primitives/variants.hpp"

namespace gpubench::primitives::suite {
namespace {

// The usual order, but the library cannot know that, and must sort by comparing.
struct CustomLess {
  template <class T>
  GPUBENCH_HOST_DEVICE bool operator()(const T& a, const T& b) const {
    return a < b;
  }
};

const Values key_kinds{"random", "sorted", "reversed", "few", "narrow"};  // as in KeyKind

template <class T>
Buffer<T> keys_to_sort(Case& c) {
  const auto kind =
      static_cast<KeyKind>(std::ranges::find(key_kinds, c.value("keys")) - key_kinds.begin());
  const RandomBits bits = c.random_bits();
  const auto keys =
      c.input<T>(c.integer("n"), KeysOfKind<T>{kind, {bits, c.real("entropy")}, {~bits.key}});
  if (kind == KeyKind::sorted || kind == KeyKind::reversed) {
    sort_input(c.place(), begin(keys), end(keys), kind == KeyKind::reversed);
  }
  return keys;
}

template <class T>
struct Sorted {
  Buffer<T> in;
  Buffer<T> out;
};

template <class T>
Sorted<T> checked_sort(Case& c) {
  const std::int64_t n = c.integer("n");
  const auto in = keys_to_sort<T>(c);
  const bool is_in_place = c.text("variant") == "thrust" || c.text("variant") == "std";
  const auto out = is_in_place ? working_copy(c, in) : c.output<T>(n);
  c.work({.read = in.bytes(), .written = out.bytes(), .items = n});
  expect(c, is_ascending(out));
  expect(c, is_permutation({out}, {in}));
  return {in, out};
}

constexpr auto tuned_keys = integers + floats;

// Narrow keys are counted in the scratch memory, and wide ones need a workspace.
template <class T>
auto tuned_sort(const Sorted<T>& s) {
  const auto call = [&s](auto memory, Stream stream) {
    primitives::sort(s.in.data(), s.out.data(), s.in.size(), memory, stream);
  };
  if constexpr (sizeof(T) < 4) {
    return call;
  } else {
    return in_workspace([](auto n) { return sort_workspace_bytes<T>(n); }, call);
  }
}

template <class T>
void sort(Case& c) {
  const Sorted<T> s = checked_sort<T>(c);
  measure<decltype(tuned_keys)::has<T>>(
      c, [&] { std::sort(begin(s.out), end(s.out)); },
      GPUBENCH_WITH_THRUST([&](auto policy) { thrust::sort(policy, begin(s.out), end(s.out)); }),
      [&](auto& calls) { calls.sort(s.in.data(), s.out.data(), s.in.size()); }, tuned_sort(s));
}

template <class T>
void sort_custom(Case& c) {
  const Buffer<T> keys = checked_sort<T>(c).out;
  measure(
      c, [&] { std::sort(begin(keys), end(keys), CustomLess{}); },
      GPUBENCH_WITH_THRUST(
          [&](auto policy) { thrust::sort(policy, begin(keys), end(keys), CustomLess{}); }));
}

// With no comparison, the library's own.
template <class Key, class T>
void measure_pair_sort(Case& c, [[maybe_unused]] auto... less) {
  const std::int64_t n = c.integer("n");
  const auto in_keys = keys_to_sort<Key>(c);
  const auto in_values = c.input<T>(n, ascending<T>(n));
  const auto keys = is_cub_or_tuned(c) ? c.output<Key>(n) : working_copy(c, in_keys);
  const auto values = is_cub_or_tuned(c) ? c.output<T>(n) : working_copy(c, in_values);
  c.work({.read = bytes_of<Key, T>(n), .written = bytes_of<Key, T>(n), .items = n});
  expect(c, is_ascending(keys));
  expect(c, is_permutation({keys, values}, {in_keys, in_values}));
  expect(c, ascends_within_keys(values, keys));
  c.operands(keys, values);
  const auto sort_pairs = [&] {
    auto pairs = standard::zipped(keys, values);
    std::stable_sort(pairs.begin(), pairs.end(), standard::ByKey{});
    standard::unzip(pairs, keys, values);
  };
  measure<is_wide_tuned<Key, T> && sizeof...(less) == 0>(
      c, sort_pairs, GPUBENCH_WITH_THRUST([&](auto policy) {
        thrust::stable_sort_by_key(policy, begin(keys), end(keys), begin(values), less...);
      }),
      [&](auto& calls) {
        calls.sort_by_key(in_keys.data(), in_values.data(), keys.data(), values.data(), n);
      },
      in_workspace([](auto pairs) { return sort_by_key_workspace_bytes<Key>(pairs); },
                   [&](auto workspace, Stream stream) {
                     primitives::sort_by_key(in_keys.data(), in_values.data(), keys.data(),
                                             values.data(), n, workspace, stream);
                   }));
}

template <class Key, class Chosen>
void sort_by_key(Case& c) {
  measure_pair_sort<Key, ValueFor<Key, Chosen>>(c);
}

template <class Key, class Chosen>
void sort_by_key_custom(Case& c) {
  measure_pair_sort<Key, ValueFor<Key, Chosen>>(c, CustomLess{});
}

const std::vector<Parameter> sort_axes{
    entropy_axis({1.0, 0.544, 0.0}),
    {"keys", {"random"}, {"random"}, {.choices = key_kinds, .implied = "random"}}};

const Sweep sort_distributions = over("entropy", Values(entropies.begin(), entropies.end())) +
                                 over("keys", Values(key_kinds.begin() + 1, key_kinds.end()));

GPUBENCH_PRIMITIVE(sort, dtypes(numbers, integers))
    .declare({.summary = "Sorts keys",
              .operands = in_and_out,
              .parameters = sort_axes,
              .tuned_for = tuned_keys.names(),
              .distributions = sort_distributions});
GPUBENCH_PRIMITIVE(sort_custom, dtypes(numbers))
    .declare({.summary = "Sorts keys by comparing them",
              .operands = in_and_out,
              .parameters = sort_axes});
GPUBENCH_PRIMITIVE(sort_by_key, dtypes(integers), value_types(integers))
    .declare({.summary = "Sorts keys with their values, stably",
              .operands = "Buffer<dtype> keys, Buffer<value_type> values",
              .parameters = sort_axes,
              .tuned_for = wide_tuned_types.names(),
              .distributions = sort_distributions});
GPUBENCH_PRIMITIVE(sort_by_key_custom, dtypes(integers), value_types(integers))
    .declare({.summary = "Sorts keys with their values by comparing, stably",
              .operands = "Buffer<dtype> keys, Buffer<value_type> values",
              .parameters = sort_axes});

template <class T>
void shuffle(Case& c) {
  const std::int64_t n = c.integer("n");
  const std::string& engine = c.text("engine");
  if (c.on_host() && engine == "taus88") {
    c.skip("the standard library has no taus88");
  }
  const auto in = c.input<T>(n, Counting{});
  const auto items = working_copy(c, in);
  c.work({.read = in.bytes(), .written = in.bytes(), .items = n});
  expect(c, is_permutation({items}, {in}));
  expect(c, is_shuffled(items));
  c.operands(items);
  const auto with_engine = [&](auto use, auto minstd, auto ranlux24, auto ranlux48) {
    engine == "minstd" ? use(minstd) : (engine == "ranlux24" ? use(ranlux24) : use(ranlux48));
  };
  const std::uint64_t seed = c.random_bits()(0);
  measure<is_wide_tuned<T>>(
      c,
      [&] {
        with_engine([&](auto& random) { std::shuffle(begin(items), end(items), random); },
                    std::minstd_rand{}, std::ranlux24{}, std::ranlux48{});
      },
      GPUBENCH_WITH_THRUST([&](auto policy) {
        const auto use = [&](auto random) {
          thrust::shuffle(policy, begin(items), end(items), random);
        };
        engine == "taus88"
            ? use(thrust::taus88{})
            : with_engine(use, thrust::minstd_rand{}, thrust::ranlux24{}, thrust::ranlux48{});
      }),
      nullptr,
      in_workspace([](auto count) { return shuffle_workspace_bytes<T>(count); },
                   [&](auto workspace, Stream stream) {
                     primitives::shuffle(items.data(), items.data(), n, seed, workspace, stream);
                   }));
}

const Values engines{"minstd", "ranlux24", "ranlux48", "taus88"};

GPUBENCH_PRIMITIVE(shuffle, dtypes(integers + i128))
    .declare({.summary = "Puts items in a random order, in place",
              .operands = "Buffer<dtype> items",
              .parameters = {{"engine", {"minstd"}, engines, {.choices = engines}}},
              .tuned_for = wide_tuned_types.names(),
              .has_cub = false});

}  // namespace
}  // namespace gpubench::primitives::suite
