// Inclusive and exclusive scans. A block reads its tile once and writes it once.
#include "kernels/primitives/primitives.hpp"
#include "kernels/primitives/tile.hpp"

namespace gpubench::primitives {
namespace {

template <class Op, bool IsInclusive, class T, int MaxPacks>
__device__ void scan_thread_items(const Tile<T, MaxPacks>& tile, Widened<T> running) {
#pragma unroll 2
  for (int pack = 0; pack < tile.packs_per_thread(); ++pack) {
    const Pack<T> items = tile.thread_packs()[pack];
    tile.thread_packs()[pack] = Pack<T>::generate([&](int i) {
      const Widened<T> prefix = running;
      running = Op::combine(running, items[i]);
      return IsInclusive ? running : prefix;
    });
  }
}

// An inclusive scan ignores `initial`.
template <class T, template <class> class Operation, int MaxPacks>
__global__ void __launch_bounds__(tile_threads)
    scan_kernel(Tiling<T> tiling, TileScratch* scratch, const T* in, T* out, bool is_inclusive,
                T initial) {
  using Op = Operation<Widened<T>>;
  tiling.prefetch(in);
  DecoupledLookback<Op, tile_threads> lookback(&scratch->counter, scratch->slots());
  const Tile<T, MaxPacks> tile(tiling, lookback.tile());
  tile.start_loading(in);
  wait_for_tiles();

  Widened<T> of_thread = Op::identity();
#pragma unroll 2
  for (int pack = 0; pack < tile.packs_per_thread(); ++pack) {
    const Pack<T> items = tile.thread_packs()[pack];
    of_thread = Op::combine(of_thread, reduce_pack<Operation>(items));
  }
  const Widened<T> in_tile = lookback.scan_tile(of_thread).prefix;
  const Widened<T> prefix = Op::combine(lookback.look_back(), in_tile);

  if (is_inclusive) {
    scan_thread_items<Op, true>(tile, prefix);
  } else {
    scan_thread_items<Op, false>(tile, Op::combine(initial, prefix));
  }
  __syncthreads();
  tile.store(out + tile.first(), 0, tile.count());
}

template <class T>
void launch_scan(const T* in, T* out, std::int64_t n, bool is_inclusive, T initial, Operator op,
                 void* scratch, Stream stream) {
  constexpr int long_packs = 17;
  with_max_packs<T, long_packs>(n, [&]<int MaxPacks>(std::integral_constant<int, MaxPacks>) {
    const auto kernel =
        op == Operator::sum ? scan_kernel<T, Sum, MaxPacks> : scan_kernel<T, Max, MaxPacks>;
    launch_over_tiles<1, MaxPacks>(kernel, n, scratch, stream, in, out, is_inclusive, initial);
  });
}

}  // namespace

template <class T>
void inclusive_scan(const T* in, T* out, std::int64_t n, Operator op, void* scratch,
                    Stream stream) {
  launch_scan(in, out, n, true, T{}, op, scratch, stream);
}

template <class T>
void exclusive_scan(const T* in, T* out, std::int64_t n, T initial, Operator op, void* scratch,
                    Stream stream) {
  launch_scan(in, out, n, false, initial, op, scratch, stream);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                                               \
  template void inclusive_scan(const T*, T*, std::int64_t, Operator, void*, Stream); \
  template void exclusive_scan(const T*, T*, std::int64_t, T, Operator, void*, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_PRIMITIVES_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::primitives
