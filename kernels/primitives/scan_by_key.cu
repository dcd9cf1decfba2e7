// Sums within runs of equal keys. A block reads a tile of keys and one of values, once, and writes
// the sums once.
#include "kernels/primitives/primitives.hpp"
#include "kernels/primitives/thread_items.hpp"
#include "kernels/primitives/tile.hpp"

namespace gpubench::primitives {
namespace {

// Each run starts from `initial`, which for an inclusive scan is the identity.
template <class T>
__device__ T prefix_of(bool is_head, T initial, T sum_before) {
  return is_head ? initial : sum_before;
}

template <class T>
__global__ void __launch_bounds__(tile_threads)
    scan_by_key_kernel(Tiling<T> tiling, TileScratch* scratch, const T* keys, const T* in, T* out,
                       bool is_inclusive, T initial) {
  using Add = Sum<T>;
  using Op = SegmentedSum<T>;
  tiling.prefetch(keys);
  tiling.prefetch(in);
  DecoupledLookback<Op, tile_threads> lookback(&scratch->counter, scratch->slots());
  const TilesByKey<T> tiles(tiling, lookback.tile(), keys, in);
  const Tile<T>& tile = tiles.values;

  const Flags<T> heads = ThreadItems<T>(tiles.keys).flag_run_heads(tiles.key_before);
  T sum = Add::identity();
  ThreadItems<T>(tile).for_each_item(heads, [&](T value, bool is_head) {
    sum = Add::combine(prefix_of(is_head, initial, sum), value);
  });
  const auto in_tile =
      lookback.template scan_tile<SegmentedSum<T, int>>({heads.count(), sum}).prefix;
  sum = Op::combine(lookback.look_back(), in_tile).value;

  for_each_pack(tile, [&](int pack) {
    const Pack<T> values = tile.thread_packs()[pack];
    tile.thread_packs()[pack] = Pack<T>::generate([&](int i) {
      const T prefix = prefix_of(heads.has(pack, i), initial, sum);
      sum = Add::combine(prefix, values[i]);
      return is_inclusive ? sum : prefix;
    });
  });
  __syncthreads();
  tile.store(out + tile.first(), 0, tile.count());
}

}  // namespace

template <class T>
void inclusive_scan_by_key(const T* keys, const T* in, T* out, std::int64_t n, void* scratch,
                           Stream stream) {
  const T identity = -T{};  // see Sum
  launch_over_tiles<2>(scan_by_key_kernel<T>, n, scratch, stream, keys, in, out, true, identity);
}

template <class T>
void exclusive_scan_by_key(const T* keys, const T* in, T* out, std::int64_t n, T initial,
                           void* scratch, Stream stream) {
  launch_over_tiles<2>(scan_by_key_kernel<T>, n, scratch, stream, keys, in, out, false, initial);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                                                      \
  template void inclusive_scan_by_key(const T*, const T*, T*, std::int64_t, void*, Stream); \
  template void exclusive_scan_by_key(const T*, const T*, T*, std::int64_t, T, void*, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_PRIMITIVES_FOR_EACH_WIDE_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::primitives
