// copy_if, partition and unique. A block reads its tile once, and moves the items that it keeps to
// the tile's front while the counts of earlier tiles come in.
#include "kernels/primitives/primitives.hpp"
#include "kernels/primitives/thread_items.hpp"
#include "kernels/primitives/tile.hpp"

namespace gpubench::primitives {
namespace {

enum class Keep { below, both_sides, run_heads };

template <class T>
struct Outputs {
  T* kept;
  std::int64_t* count;
  T* rest = nullptr;
};

// The flagged items go to the front of the tile, and the others behind them.
template <class T, int MaxPacks>
__device__ void split(const Tile<T, MaxPacks>& tile, const ThreadItems<T, MaxPacks>& items,
                      const Flags<T, MaxPacks>& flags, int flagged_before, int flagged) {
  T* front = tile.items() + flagged_before;
  T* back = tile.items() + (flagged + tile.thread_offset() - flagged_before);
  items.for_each_item(flags, [&](Widened<T> item, bool is_flagged) {
    *(is_flagged ? front : back) = static_cast<T>(item);
    if (is_flagged) {
      ++front;
    } else {
      ++back;
    }
  });
}

template <class T, Keep What, int MaxPacks>
__global__ void __launch_bounds__(tile_threads)
    select_kernel(Tiling<T> tiling, TileScratch* scratch, const T* in, T threshold,
                  Outputs<T> out) {
  tiling.prefetch(in);
  DecoupledLookback<Sum<Count>, tile_threads> lookback(&scratch->counter, scratch->slots());
  const Tile<T, MaxPacks> tile(tiling, lookback.tile());
  tile.start_loading(in);
  const T before_tile = What == Keep::run_heads ? item_before(tile, in) : T{};
  wait_for_tiles();

  const ThreadItems<T, MaxPacks> items(tile);
  const Flags<T, MaxPacks> flags =
      What == Keep::run_heads ? items.flag_run_heads(before_tile) : items.flag_below(threshold);
  const auto [kept_before, kept] = lookback.scan_tile<Sum<int>>(flags.count());
  if constexpr (What == Keep::both_sides) {
    split(tile, items, flags, kept_before, kept);
  } else {
    items.compact(flags, kept_before);
  }

  const auto kept_earlier = static_cast<std::int64_t>(lookback.look_back());
  tile.store(out.kept + kept_earlier, 0, kept);
  if constexpr (What == Keep::both_sides) {
    tile.store(out.rest + (tile.first() - kept_earlier), kept, tile.count() - kept);
  }
  if (lookback.is_last_tile() && thread_index() == 0) {
    *out.count = kept_earlier + kept;
  }
}

template <Keep What, class T>
void launch_select(const T* in, std::int64_t n, T threshold, Outputs<T> out, void* scratch,
                   Stream stream) {
  constexpr int long_packs = 11;  // more would take too many registers
  with_max_packs<T, long_packs>(n, [&]<int MaxPacks>(std::integral_constant<int, MaxPacks>) {
    launch_over_tiles<1, MaxPacks>(select_kernel<T, What, MaxPacks>, n, scratch, stream, in,
                                   threshold, out);
  });
}

}  // namespace

template <class T>
void copy_if(const T* in, T* out, std::int64_t n, T threshold, std::int64_t* count, void* scratch,
             Stream stream) {
  launch_select<Keep::below>(in, n, threshold, Outputs<T>{out, count}, scratch, stream);
}

template <class T>
void partition(const T* in, T* below, T* rest, std::int64_t n, T threshold,
               std::int64_t* count_below, void* scratch, Stream stream) {
  launch_select<Keep::both_sides>(in, n, threshold, Outputs<T>{below, count_below, rest}, scratch,
                                  stream);
}

template <class T>
void unique(const T* in, T* out, std::int64_t n, std::int64_t* count, void* scratch,
            Stream stream) {
  launch_select<Keep::run_heads>(in, n, T{}, Outputs<T>{out, count}, scratch, stream);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                                                      \
  template void copy_if(const T*, T*, std::int64_t, T, std::int64_t*, void*, Stream);       \
  template void partition(const T*, T*, T*, std::int64_t, T, std::int64_t*, void*, Stream); \
  template void unique(const T*, T*, std::int64_t, std::int64_t*, void*, Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_PRIMITIVES_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::primitives
