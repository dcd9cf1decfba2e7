// What the kernels that keep their input's order are built on: scans and selections, also by key.
//
// A tile is a block's part of an array, held in shared memory. Each thread works on consecutive
// packs of it (CUB's blocked arrangement), while loads and stores are striped over the threads and
// so are coalesced.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <gpubench/detail/integers.hpp>

#include "kernels/common/lookback.hpp"
#include "kernels/primitives/plans.hpp"
#include "kernels/primitives/scratch.hpp"
#include "kernels/primitives/shared_items.hpp"

namespace gpubench::primitives {

// How an array of n items is cut into tiles. Only the last may be short.
template <class T>
struct Tiling {
  std::int64_t n;
  TilePlan plan;

  GPUBENCH_HOST_DEVICE int tile_packs() const { return tile_threads * plan.packs_per_thread; }
  GPUBENCH_HOST_DEVICE int tile_items() const { return tile_packs() * Pack<T>::size; }

  __device__ std::int64_t tile_start(std::int64_t tile) const { return tile * tile_items(); }
  __device__ int items_in(std::int64_t tile) const {
    return static_cast<int>(std::clamp<std::int64_t>(n - tile_start(tile), 0, tile_items()));
  }

  // Prefetches a later tile into L2, so that DRAM stays busy while blocks wait for each other.
  // Tiles are claimed nearly in the order of blockIdx, so this can come before the claim.
  // Prefetching tiles of the first wave would delay their own loads; the very first blocks prefetch
  // their own tiles instead, which hides the latency of the claim.
  __device__ void prefetch(const T* array) const {
    if (thread_index() != tile_threads - gpu::warp_size) {
      return;
    }
    const int block = static_cast<int>(blockIdx.x);
    const int tile = block < plan.prefetch_distance ? block : block + plan.prefetch_distance;
    if ((tile == block || tile >= plan.first_wave) && tile < static_cast<int>(gridDim.x)) {
      prefetch_items(array + tile_start(tile), items_in(tile));
    }
  }
};

// A thread has at most `MaxPacks` packs.
template <class T, int MaxPacks = usual_packs_per_thread>
class Tile {
 public:
  // `input` numbers the tiles of a block that reads several arrays.
  __device__ Tile(const Tiling<T>& tiling, int number, int input = 0)
      : packs_(gpu::dynamic_shared_memory<Pack<T>>() + input * tiling.tile_packs()),
        packs_per_thread_(tiling.plan.packs_per_thread),
        first_(tiling.tile_start(number)),
        count_(tiling.items_in(number)) {}

  __device__ std::int64_t first() const { return first_; }
  __device__ int count() const { return count_; }
  __device__ T* items() const { return reinterpret_cast<T*>(packs_); }

  __device__ int packs_per_thread() const { return packs_per_thread_; }
  __device__ int thread_offset() const {
    return thread_index() * packs_per_thread_ * Pack<T>::size;
  }
  __device__ Pack<T>* thread_packs() const { return packs_ + thread_index() * packs_per_thread_; }

  // Items past the array's end become `padding`. Follow it with wait_for_tiles().
  __device__ void start_loading(const T* array, T padding = {}) const {
    const T* const from = array + first_;
    const int copied_packs = start_copying(from);
#pragma unroll 1
    for (int pack = copied_packs + thread_index(); pack < packs_per_thread_ * tile_threads;
         pack += tile_threads) {
      const int item = pack * Pack<T>::size;
      packs_[pack] = gather_pack(from + item, count_ - item, padding);
    }
  }

  // Writes `count` items from `start` on.
  __device__ void store(T* to, int start, int count) const {
    store_items<tile_threads>(to, packs_, start, count);
  }

 private:
  // Copies the whole packs asynchronously, and returns their number. Unaligned items of 1 or 2
  // bytes cannot be copied that way, and give 0.
  __device__ int start_copying(const T* from) const {
    const int whole_packs = count_ / Pack<T>::size;
    if (is_pack_aligned(from)) {
      Pack<T>* const thread_to = packs_ + thread_index();
      const auto* const thread_from = reinterpret_cast<const Pack<T>*>(from) + thread_index();
#pragma unroll
      for (int step = 0; step < MaxPacks * tile_threads; step += tile_threads) {
        if (step < whole_packs - thread_index()) {
          copy_to_shared(thread_to + step, thread_from + step);
        }
      }
      return whole_packs;
    }
    if constexpr (sizeof(T) >= 4) {
#pragma unroll 2
      for (int item = thread_index(); item < whole_packs * Pack<T>::size; item += tile_threads) {
        copy_to_shared(items() + item, from + item);
      }
      return whole_packs;
    } else {
      return 0;
    }
  }

  Pack<T>* packs_;
  int packs_per_thread_;
  std::int64_t first_;
  int count_;
};

// Runs kernel(tiling, scratch, arguments...) with a block for each tile, and one even if n is 0.
template <int Inputs = 1, int MaxPacks = usual_packs_per_thread, class T, class... Parameters,
          class... Arguments>
void launch_over_tiles(void (*kernel)(Tiling<T>, TileScratch*, Parameters...), std::int64_t n,
                       void* scratch, Stream stream, Arguments... arguments) {
  const Tiling<T> tiling{n, plan_tiles(n / Pack<T>::size, Inputs, MaxPacks)};
  const auto tiles = static_cast<unsigned>(
      std::max<std::int64_t>(divide_up<std::int64_t>(n, tiling.tile_items()), 1));
  const auto shared_bytes = std::size_t{pack_bytes} * Inputs * tiling.tile_packs();
  gpu::launch(kernel, {tiles, tile_threads, shared_bytes, stream}, tiling,
              static_cast<Scratch*>(scratch)->for_tiles(tiles), arguments...);
  gpu::check_launch("launching a scan across tiles");
}

// Calls launch(max_packs), whose argument is an integral constant: `LongPacks` for a long input of
// wide items. Narrow items gain little, and short inputs lose by the longer code.
template <class T, int LongPacks, class Launch>
void with_max_packs(std::int64_t n, Launch launch) {
  if constexpr (sizeof(T) >= 4) {
    if (takes_many_waves(n * std::int64_t{sizeof(T)})) {
      launch(std::integral_constant<int, LongPacks>{});
      return;
    }
  }
  launch(std::integral_constant<int, usual_packs_per_thread>{});
}

}  // namespace gpubench::primitives
