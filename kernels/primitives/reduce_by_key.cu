// A block reads a tile of keys and one of values, once. At the head of each run it writes that
// run's key and the sum of the run before, so only its first sum depends on earlier tiles.
#include "kernels/primitives/primitives.hpp"
#include "kernels/primitives/thread_items.hpp"
#include "kernels/primitives/tile.hpp"

namespace gpubench::primitives {
namespace {

template <class T>
struct Arrays {
  const T* keys;
  const T* values;
  T* run_keys;
  T* run_sums;
  std::int64_t* run_count;
};

// Adds up the values. At each head it restarts, after calling on_head(the sum so far).
template <class T, class OnHead>
__device__ Widened<T> add_runs(const ThreadItems<T>& values, const Flags<T>& heads, Widened<T> sum,
                               OnHead on_head) {
  values.for_each_item(heads, [&](Widened<T> value, bool is_head) {
    if (is_head) {
      on_head(sum);
    }
    sum = is_head ? value : Sum<Widened<T>>::combine(sum, value);
  });
  return sum;
}

template <class T>
__global__ void __launch_bounds__(tile_threads)
    reduce_by_key_kernel(Tiling<T> tiling, TileScratch* scratch, Arrays<T> arrays) {
  using Add = Sum<Widened<T>>;
  using Op = SegmentedSum<Widened<T>>;
  tiling.prefetch(arrays.keys);
  tiling.prefetch(arrays.values);
  DecoupledLookback<Op, tile_threads> lookback(&scratch->counter, scratch->slots());
  const TilesByKey<T> tiles(tiling, lookback.tile(), arrays.keys, arrays.values,
                            static_cast<T>(Add::identity()));

  const ThreadItems<T> keys(tiles.keys);
  const ThreadItems<T> values(tiles.values);
  const Flags<T> heads = keys.flag_run_heads(tiles.key_before);
  const Widened<T> open_sum = add_runs(values, heads, Add::identity(), [](Widened<T>) {});
  const auto [before, total] =
      lookback.template scan_tile<SegmentedSum<Widened<T>, int>>({heads.count(), open_sum});
  keys.compact(heads, before.count);
  T* next_sum = tiles.values.items() + before.count;
  add_runs(values, heads, before.value, [&](Widened<T> sum) { *next_sum++ = static_cast<T>(sum); });

  const auto earlier = lookback.look_back();
  if (const int runs = total.count; runs > 0) {
    tiles.keys.store(arrays.run_keys + earlier.count, 0, runs);
    tiles.values.store(arrays.run_sums + earlier.count, 1, runs - 1);
    if (thread_index() == 0 && earlier.count > 0) {
      arrays.run_sums[earlier.count - 1] =
          static_cast<T>(Add::combine(earlier.value, tiles.values.items()[0]));
    }
  }
  if (lookback.is_last_tile() && thread_index() == 0) {
    const auto all = Op::combine(earlier, total);
    *arrays.run_count = static_cast<std::int64_t>(all.count);
    if (all.count > 0) {
      arrays.run_sums[all.count - 1] = static_cast<T>(all.value);
    }
  }
}

}  // namespace

template <class T>
void reduce_by_key(const T* keys, const T* values, T* run_keys, T* run_sums, std::int64_t n,
                   std::int64_t* run_count, void* scratch, Stream stream) {
  launch_over_tiles<2>(reduce_by_key_kernel<T>, n, scratch, stream,
                       Arrays<T>{keys, values, run_keys, run_sums, run_count});
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                                                        \
  template void reduce_by_key(const T*, const T*, T*, T*, std::int64_t, std::int64_t*, void*, \
                              Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_PRIMITIVES_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::primitives
