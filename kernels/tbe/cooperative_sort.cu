// A block owns a tile. For each digit of 8 bits it sorts the tile in shared memory, publishes its
// histogram, waits for those of the other tiles, and scatters its pairs to where they all put them.
#include "kernels/tbe/cooperative_sort.hpp"

#if defined(GPUBENCH_CUDA)
#include <cooperative_groups.h>

#include <gpubench/detail/integers.hpp>
#include <gpubench/gpu/launch.hpp>
#include <gpubench/gpu/relaxed.hpp>

#include "kernels/common/scan.hpp"
#include "kernels/common/thread.hpp"

namespace gpubench::tbe {
namespace {

constexpr int digit_bits = 8;
constexpr int digits = 1 << digit_bits;
constexpr int max_passes = 32 / digit_bits;
constexpr int max_tiles = 160;
constexpr unsigned published = 0x8000;  // set in each count once it is written
constexpr unsigned both_published = published << 16 | published;

template <Footprint Size>
struct SortTile {
  static constexpr int threads = Size == Footprint::whole ? 1024 : 512;
  static constexpr int max_items = Size == Footprint::whole ? 8 : 12;  // for each thread
  static constexpr int warps = threads / gpu::warp_size;
  static_assert(max_tiles / warps * threads * max_items <= 0xffff, "one warp's sums have 16 bits");

  uint2 pairs[threads * max_items];
  unsigned short of_warp[warps][digits];
  unsigned short earlier_of_warp[warps][digits];
  unsigned in_tile[digits];
  unsigned in_earlier_tiles[digits];
  unsigned in_all_tiles[digits];
};

// Read anew each time, or the compiler would compute every address before the first pass, and
// spill.
__device__ unsigned sort_thread() {
  unsigned thread;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
  return thread;
}

// In place, by the first warp, between two barriers.
__device__ void exclusive_scan_digits(unsigned (&counts)[digits]) {
  constexpr int per_lane = digits / gpu::warp_size;
  __syncthreads();
  if (sort_thread() < gpu::warp_size) {
    unsigned* const lane_counts = counts + std::size_t{sort_thread()} * per_lane;
    unsigned lane_total = 0;
    for (int i = 0; i < per_lane; ++i) {
      lane_total += lane_counts[i];
    }
    unsigned end = kernels::warp_inclusive_scan<kernels::Sum<unsigned>>(lane_total, sort_thread());
    for (int i = per_lane - 1; i >= 0; --i) {
      lane_counts[i] = end -= lane_counts[i];
    }
  }
  __syncthreads();
}

// How many keys with this digit come before this one in the warp: in earlier calls, or in lower
// lanes.
__device__ unsigned rank_in_warp(unsigned digit, unsigned short* seen) {
  unsigned peers = ~0U;
#pragma unroll
  for (int bit = 0; bit < digit_bits; ++bit) {
    const bool is_set = (digit >> bit & 1) != 0;
    peers &= __ballot_sync(~0U, is_set) ^ (is_set ? 0 : ~0U);
  }
  const unsigned lane = sort_thread() % gpu::warp_size;
  const unsigned rank = seen[digit] + __popc(peers & ((1U << lane) - 1));
  __syncwarp();
  if (peers >> lane == 1) {
    seen[digit] = rank + 1;
  }
  __syncwarp();
  return rank;
}

// Past the end there are keys of all ones, which stay behind all others.
template <class Tile>
__device__ void sort_tile(Tile& tile, Pairs from, int count, int items, int shift,
                          unsigned short* histograms) {
  const unsigned warp = sort_thread() / gpu::warp_size;
  const unsigned lane = sort_thread() % gpu::warp_size;
  const auto first =
      static_cast<int>((blockIdx.x * Tile::warps + warp) * items * gpu::warp_size + lane);
  uint2 pairs[Tile::max_items];
  unsigned ranks[Tile::max_items];
#pragma unroll
  for (int item = 0; item < Tile::max_items; ++item) {
    const int i = first + item * gpu::warp_size;
    pairs[item] = item < items && i < count
                      ? make_uint2(__ldcg(from.keys + i), __ldcg(from.values + i))
                      : make_uint2(~0U, 0);
  }
  for (unsigned digit = lane; digit < digits; digit += gpu::warp_size) {
    tile.of_warp[warp][digit] = 0;
  }
  __syncwarp();
#pragma unroll
  for (int item = 0; item < Tile::max_items; ++item) {
    ranks[item] =
        item < items ? rank_in_warp((pairs[item].x >> shift) % digits, tile.of_warp[warp]) : 0;
  }
  __syncthreads();
  if (const unsigned digit = sort_thread(); digit < digits) {
    unsigned total = 0;
#pragma unroll
    for (auto& counts : tile.of_warp) {
      const unsigned of_warp = counts[digit];
      counts[digit] = total;
      total += of_warp;
    }
    tile.in_tile[digit] = total;
    static_cast<volatile unsigned short*>(histograms)[blockIdx.x * digits + digit] =
        total | published;
  }
  exclusive_scan_digits(tile.in_tile);
#pragma unroll
  for (int item = 0; item < Tile::max_items; ++item) {
    if (const unsigned digit = (pairs[item].x >> shift) % digits; item < items) {
      tile.pairs[tile.in_tile[digit] + tile.of_warp[warp][digit] + ranks[item]] = pairs[item];
    }
  }
}

// Waits for this lane's counts of the tiles first, first + stride, and so on.
template <unsigned Count>
__device__ void read_published(const unsigned short* histograms, unsigned first, unsigned stride,
                               uint4 (&each)[Count]) {
  constexpr uint4 none{both_published, both_published, both_published, both_published};
  const unsigned lane = sort_thread() % gpu::warp_size;
  for (unsigned flags = 0; flags != both_published;) {
#pragma unroll
    for (unsigned step = 0; step < Count; ++step) {
      const std::size_t tile = first + step * stride;
      each[step] =
          tile < gridDim.x
              ? gpu::read_relaxed(reinterpret_cast<const uint4*>(histograms + tile * digits) + lane)
              : none;
    }
    flags = both_published;
#pragma unroll
    for (const uint4& counts : each) {
      flags &= counts.x & counts.y & counts.z & counts.w;
    }
  }
}

// Each warp adds up some tiles' histograms, two counts to a word, and a thread then takes a digit.
template <class Tile>
__device__ void sum_histograms(Tile& tile, const unsigned short* histograms) {
  const unsigned warp = sort_thread() / gpu::warp_size;
  const unsigned lane = sort_thread() % gpu::warp_size;
  const auto add = [](uint4 a, uint4 b) {
    return make_uint4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
  };
  constexpr unsigned in_flight = 5;
  uint4 all{};
  uint4 earlier{};
#pragma unroll 1
  for (unsigned first = warp; first < gridDim.x; first += in_flight * Tile::warps) {
    uint4 each[in_flight];
    read_published(histograms, first, Tile::warps, each);
#pragma unroll
    for (unsigned step = 0; step < in_flight; ++step) {
      const uint4 flagged = each[step];
      const uint4 counts{flagged.x ^ both_published, flagged.y ^ both_published,
                         flagged.z ^ both_published, flagged.w ^ both_published};
      all = add(all, counts);
      earlier = add(earlier, first + step * Tile::warps < blockIdx.x ? counts : uint4{});
    }
  }
  __syncthreads();  // sort_tile() has finished with of_warp
  reinterpret_cast<uint4*>(tile.of_warp[warp])[lane] = all;
  reinterpret_cast<uint4*>(tile.earlier_of_warp[warp])[lane] = earlier;
  __syncthreads();
  if (sort_thread() < 2 * digits) {
    const bool is_earlier = sort_thread() >= digits;
    unsigned total = 0;
    for (const auto& counts : is_earlier ? tile.earlier_of_warp : tile.of_warp) {
      total += counts[sort_thread() % digits];
    }
    (is_earlier ? tile.in_earlier_tiles : tile.in_all_tiles)[sort_thread() % digits] = total;
  }
  exclusive_scan_digits(tile.in_all_tiles);
}

template <Footprint Size>
__global__ void __launch_bounds__(SortTile<Size>::threads, Size == Footprint::whole ? 1 : 2)
    sort_tiles(Pairs from, Pairs to, int count, int items, int bits, unsigned short* histograms) {
  using Tile = SortTile<Size>;
  if (Size == Footprint::half) {
    gpu::let_next_kernel_begin();
  }
  Tile& tile = *gpu::dynamic_shared_memory<Tile>();
  const int tile_pairs =
      min(items * Tile::threads, count - static_cast<int>(blockIdx.x) * items * Tile::threads);
  const std::size_t counts_per_pass = std::size_t{gridDim.x} * digits;
  unsigned short* const block_histograms = histograms + std::size_t{blockIdx.x} * digits;
  for (unsigned i = sort_thread(); i < max_passes * digits; i += Tile::threads) {
    block_histograms[i / digits * counts_per_pass + i % digits] = 0;
  }
  for (int shift = 0; shift < bits; shift += digit_bits, histograms += counts_per_pass) {
    cooperative_groups::this_grid().sync();  // the first is for the cleared histograms
    gpu::wait_for_previous_kernel();
    gpu::let_next_kernel_begin();
    sort_tile(tile, from, count, items, shift, histograms);
    sum_histograms(tile, histograms);
    for (auto i = static_cast<int>(sort_thread()); i < tile_pairs; i += Tile::threads) {
      const uint2 pair = tile.pairs[i];
      const unsigned digit = (pair.x >> shift) % digits;
      const unsigned position =
          tile.in_all_tiles[digit] + tile.in_earlier_tiles[digit] + i - tile.in_tile[digit];
      to.keys[position] = pair.x;
      to.values[position] = static_cast<int>(pair.y);
    }
    const Pairs emptied = from;
    from = to;
    to = emptied;
  }
}

template <Footprint Size>
bool fits_tiles(int count) {
  using Tile = SortTile<Size>;
  const gpu::Limits& limits = gpu::limits();
  return limits.cooperative_launch && limits.multiprocessors <= max_tiles &&
         sizeof(Tile) <= limits.shared_bytes_per_block &&
         count <= limits.multiprocessors * Tile::threads * Tile::max_items;
}

template <Footprint Size>
void launch_tiles(Pairs given, Pairs spare, int count, int bits, void* scratch, Stream stream) {
  using Tile = SortTile<Size>;
  const int items = divide_up(count, gpu::limits().multiprocessors * Tile::threads);
  const unsigned tiles = divide_up(count, items * Tile::threads);
  gpu::allow_shared_bytes(sort_tiles<Size>, sizeof(Tile));
  gpu::launch_early(sort_tiles<Size>, {tiles, Tile::threads, sizeof(Tile), stream, true}, given,
                    spare, count, items, bits, static_cast<unsigned short*>(scratch));
}

bool launches_overlap() {
  cudaFuncAttributes compiled{};
  gpu::check(cudaFuncGetAttributes(&compiled, sort_tiles<Footprint::half>), "loading a kernel");
  return compiled.ptxVersion >= 90;
}

}  // namespace

bool fits_cooperative_sort(int count, Footprint footprint) {
  return footprint == Footprint::whole ? fits_tiles<Footprint::whole>(count)
                                       : fits_tiles<Footprint::half>(count) && launches_overlap();
}

std::size_t cooperative_sort_bytes() {
  return sizeof(unsigned short) * max_passes * digits * gpu::limits().multiprocessors;
}

Pairs cooperative_sort(Pairs given, Pairs spare, int count, int bits, Footprint footprint,
                       void* scratch, Stream stream) {
  const auto launch = footprint == Footprint::whole ? launch_tiles<Footprint::whole>
                                                    : launch_tiles<Footprint::half>;
  launch(given, spare, count, bits, scratch, stream);
  return divide_up(bits, digit_bits) % 2 == 1 ? spare : given;
}

}  // namespace gpubench::tbe
#endif
