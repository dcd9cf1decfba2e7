// A block reads a tile of keys and one of values, once, and keeps the head of each run of keys.
#include "kernels/primitives/primitives.hpp"
#include "kernels/primitives/thread_items.hpp"
#include "kernels/primitives/tile.hpp"

namespace gpubench::primitives {
namespace {

template <class T>
__global__ void __launch_bounds__(tile_threads)
    unique_by_key_kernel(Tiling<T> tiling, TileScratch* scratch, const T* in_keys,
                         const T* in_values, T* run_keys, T* run_values, std::int64_t* run_count) {
  tiling.prefetch(in_keys);
  tiling.prefetch(in_values);
  DecoupledLookback<Sum<Count>, tile_threads> lookback(&scratch->counter, scratch->slots());
  const TilesByKey<T> tiles(tiling, lookback.tile(), in_keys, in_values);

  const ThreadItems<T> keys(tiles.keys);
  const ThreadItems<T> values(tiles.values);
  const Flags<T> heads = keys.flag_run_heads(tiles.key_before);
  const auto [runs_before, runs] = lookback.scan_tile<Sum<int>>(heads.count());
  keys.compact(heads, runs_before);
  values.compact(heads, runs_before);

  const auto earlier_runs = static_cast<std::int64_t>(lookback.look_back());
  tiles.keys.store(run_keys + earlier_runs, 0, runs);
  tiles.values.store(run_values + earlier_runs, 0, runs);
  if (lookback.is_last_tile() && thread_index() == 0) {
    *run_count = earlier_runs + runs;
  }
}

}  // namespace

template <class T>
void unique_by_key(const T* keys, const T* values, T* run_keys, T* run_values, std::int64_t n,
                   std::int64_t* run_count, void* scratch, Stream stream) {
  launch_over_tiles<2>(unique_by_key_kernel<T>, n, scratch, stream, keys, values, run_keys,
                       run_values, run_count);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                                                        \
  template void unique_by_key(const T*, const T*, T*, T*, std::int64_t, std::int64_t*, void*, \
                              Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_PRIMITIVES_FOR_EACH_WIDE_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::primitives
