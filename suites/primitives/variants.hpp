// What a benchmark's body is made of: its buffers, and the measuring of the case's variant.
#pragma once

#include <algorithm>
#include <limits>

#include <gpubench/gpubench.hpp>

#include "suites/primitives/checks.hpp"
#include "suites/primitives/declaration.hpp"
#include "suites/primitives/inputs.hpp"
#include "suites/primitives/item_types.hpp"
#include "suites/primitives/library_version.hpp"
#include "suites/primitives/thrust.hpp"

#if defined(GPUBENCH_COMPILES_KERNELS)
#include "suites/primitives/cub_variant.hpp"
#endif

namespace gpubench::primitives::suite {

constexpr const char* in_and_out = "Buffer<dtype> in, Buffer<dtype> out";

template <class T>
T* begin(Buffer<T> items) {
  return items.data();
}

template <class T>
T* end(Buffer<T> items) {
  return items.data() + items.size();
}

template <class... Ts>
constexpr std::int64_t bytes_of(std::int64_t count) {
  return count * static_cast<std::int64_t>((sizeof(Ts) + ...));
}

// For a result that Thrust returns, and that every other variant leaves where its data lives.
template <class T = std::int64_t>
Buffer<T> scalar_output(Case& c) {
  return c.output<T>("result", 1, c.text("variant") == "thrust" ? Memory::pinned : Memory::local);
}

// Checked to be the number of picks.
inline Buffer<std::int64_t> count_of(Case& c, const Picks& picks) {
  const auto count = scalar_output(c);
  expect(c, holds("counts", count, size_of(picks)));
  return count;
}

// Has room for all of `in`, and is checked to hold the picked items alone.
template <class T>
Buffer<T> picked_output(Case& c, const char* subject, Buffer<T> in, const Picks& picks) {
  const auto out = c.output<T>(in.size() + spare_items);
  expect(c, holds_picks(subject, out, in, picks));
  return out;
}

template <class T>
Buffer<T> keys_in_runs(Case& c) {
  return c.input<T>(c.integer("n"), Runs{c.random_bits(), c.integer("longest_run")});
}

// For an algorithm that works in place: holds the original again before each call, untimed.
template <class T>
Buffer<T> working_copy(Case& c, Buffer<T> original) {
  const Buffer<T> copy = c.output<T>(original.size());
  c.before_each([=, place = c.place()] {
    copy_and_wait(place, copy.data(), original.data(), original.bytes());
  });
  return copy;
}

// Untimed. Were the library to sort wrongly, the case's checks would fail.
template <class T>
void sort_input(Place place, T* first, T* last, bool is_descending = false) {
  if (place.on_host) {
    std::sort(first, last);
    std::reverse(first, is_descending ? last : first);
    return;
  }
#if defined(GPUBENCH_COMPILES_KERNELS)
  ScratchPool pool(place);
  thrust::sort(policy_for(pool, place.stream), first, last);
  if (is_descending) {
    thrust::reverse(policy_for(pool, place.stream), first, last);
  }
  gpu::check(GPUBENCH_API(StreamSynchronize)(place.stream), "sorting an input");
#endif
}

// standard() on the host; on a GPU, with_thrust(policy).
void measure(Case& c, const auto& standard, [[maybe_unused]] const auto& with_thrust) {
  if (c.on_host()) {
    c.measure([&](Stream) { standard(); });
    return;
  }
#if defined(GPUBENCH_COMPILES_KERNELS)
  record_thrust_version(thrust_version);
  ScratchPool pool(c.place());
  c.measure([&](Stream stream) { with_thrust(policy_for(pool, stream)); });
#endif
}

// A tuned kernel that takes no scratch, but is call(a workspace of bytes_for(n), stream).
template <class Bytes, class Call>
struct InWorkspace {
  Bytes bytes_for;
  Call call;
};

template <class Bytes, class Call>
InWorkspace<Bytes, Call> in_workspace(Bytes bytes_for, Call call) {
  return {bytes_for, call};
}

// A tuned kernel that is given only scan_scratch_bytes(), so that the guard bands test that size.
template <class Call>
struct InScanScratch {
  Call call;
};

template <class Call>
InScanScratch<Call> in_scan_scratch(Call call) {
  return {call};
}

#if defined(GPUBENCH_COMPILES_KERNELS)
void measure_cub(Case& c, const auto& call) {
  if (c.integer("n") > std::numeric_limits<Count>::max()) {
    c.skip("the variant cub takes fewer than 2^31 items");
  }
  record_thrust_version(thrust_version);
  CubVariant calls;
  calls.stream = c.place().stream;
  call(calls);
  calls.scratch = c.scratch(static_cast<std::int64_t>(calls.bytes)).data();
  c.measure([&](Stream) { call(calls); });
}

void measure_in_scratch(Case& c, std::size_t bytes, const auto& call) {
  void* scratch = c.scratch(static_cast<std::int64_t>(bytes)).data();
  c.measure([&](Stream stream) { call(scratch, stream); });
}

void measure_tuned(Case& c, const auto& call) {
  measure_in_scratch(c, scratch_bytes(c.integer("n")), call);
}

template <class Call>
void measure_tuned(Case& c, const InScanScratch<Call>& tuned) {
  measure_in_scratch(c, scan_scratch_bytes(c.integer("n")), tuned.call);
}

template <class Bytes, class Call>
void measure_tuned(Case& c, const InWorkspace<Bytes, Call>& tuned) {
  const std::size_t bytes = std::max<std::size_t>(tuned.bytes_for(c.integer("n")), 1);
  const Workspace workspace{c.scratch(static_cast<std::int64_t>(bytes)).data(), bytes};
  c.measure([&](Stream stream) { tuned.call(workspace, stream); });
}
#endif

// The same, or with_cub(calls) or tuned(scratch, stream). Those two are generic lambdas, so that
// they are compiled only if `has_tuned`. with_cub is nullptr if CUB lacks the algorithm.
template <bool has_tuned, class WithCub>
void measure(Case& c, const auto& standard, const auto& with_thrust,
             [[maybe_unused]] const WithCub& with_cub, [[maybe_unused]] const auto& tuned) {
#if defined(GPUBENCH_COMPILES_KERNELS)
  if constexpr (has_tuned) {
    if (c.text("variant") == "tuned") {
      measure_tuned(c, tuned);
      return;
    }
    if constexpr (!std::is_null_pointer_v<WithCub>) {
      if (c.text("variant") == "cub") {
        measure_cub(c, with_cub);
        return;
      }
    }
  }
#endif
  measure(c, standard, with_thrust);
}

inline bool is_cub_or_tuned(const Case& c) {
  return c.text("variant") == "cub" || c.text("variant") == "tuned";
}

template <class T>
inline constexpr bool is_tuned = decltype(tuned_types)::has<T>;

// The kernels by key take values of their keys' type.
template <class Key, class Value = Key>
inline constexpr bool is_wide_tuned =
    decltype(wide_tuned_types)::has<Key> && std::is_same_v<Key, Value>;

}  // namespace gpubench::primitives::suite
