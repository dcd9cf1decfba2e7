// A block owns a tile. For each digit of 8 bits it orders the tile in shared memory, posts its
// counts, waits for the others', and writes the tile to where all the counts put it.
#include "kernels/tbe/resident_sort.hpp"

#if defined(GPUBENCH_CUDA)
#include <cooperative_groups.h>

#include "kernels/tbe/teams.hpp"

namespace gpubench::tbe {
namespace {

constexpr int threads = 1024;
constexpr int warps = threads / gpu::warp_size;
constexpr int digit_bits = 8;
constexpr int digits = 1 << digit_bits;
constexpr int most_items = 8;  // for each thread
// So that a warp's share of the posts adds up within 16 bits.
constexpr int most_tiles = warps * (0xffff / (threads * most_items));
constexpr int most_passes = 32 / digit_bits;
constexpr unsigned posted = 0x8000;  // set in each count once it is written
constexpr unsigned both_posted = posted << 16 | posted;

struct Tile {
  uint2 pairs[threads * most_items];
  unsigned short of_warp[warps][digits];
  unsigned short earlier_of_warp[warps][digits];
  unsigned in_tile[digits];
  unsigned in_earlier_tiles[digits];
  unsigned in_all_tiles[digits];
};

// By the first warp, between two barriers.
__device__ void make_starts(unsigned (&counts)[digits]) {
  constexpr int share = digits / gpu::warp_size;
  __syncthreads();
  if (threadIdx.x < gpu::warp_size) {
    unsigned* const own = counts + std::size_t{threadIdx.x} * share;
    unsigned own_total = 0;
    for (int i = 0; i < share; ++i) {
      own_total += own[i];
    }
    unsigned end = own_total;
    for (unsigned distance = 1; distance < gpu::warp_size; distance *= 2) {
      const unsigned earlier = __shfl_up_sync(~0U, end, distance);
      end += threadIdx.x >= distance ? earlier : 0;
    }
    for (int i = share - 1; i >= 0; --i) {
      own[i] = end -= own[i];
    }
  }
  __syncthreads();
}

// How many that the warp has seen, in this call's lower lanes or before, have the same digit.
__device__ unsigned rank_in_warp(unsigned digit, unsigned short* seen) {
  unsigned peers = ~0U;
#pragma unroll
  for (int bit = 0; bit < digit_bits; ++bit) {
    const bool is_set = (digit >> bit & 1) != 0;
    peers &= __ballot_sync(~0U, is_set) ^ (is_set ? 0 : ~0U);
  }
  const unsigned lane = threadIdx.x % gpu::warp_size;
  const unsigned rank = seen[digit] + __popc(peers & ((1U << lane) - 1));
  __syncwarp();
  if (peers >> lane == 1) {
    seen[digit] = rank + 1;
  }
  __syncwarp();
  return rank;
}

// Past the end there are keys of all ones, which stay behind all others.
__device__ void order_tile(Tile& tile, Pairs from, int count, int items, int shift,
                           unsigned short* posts) {
  const unsigned warp = threadIdx.x / gpu::warp_size;
  const unsigned lane = threadIdx.x % gpu::warp_size;
  const auto first = static_cast<int>((blockIdx.x * warps + warp) * items * gpu::warp_size + lane);
  uint2 pairs[most_items];
  unsigned ranks[most_items];
#pragma unroll
  for (int item = 0; item < most_items; ++item) {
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
  for (int item = 0; item < most_items; ++item) {
    ranks[item] =
        item < items ? rank_in_warp((pairs[item].x >> shift) % digits, tile.of_warp[warp]) : 0;
  }
  __syncthreads();
  if (const unsigned digit = threadIdx.x; digit < digits) {
    unsigned total = 0;
#pragma unroll
    for (auto& counts : tile.of_warp) {
      const unsigned own = counts[digit];
      counts[digit] = total;
      total += own;
    }
    tile.in_tile[digit] = total;
    static_cast<volatile unsigned short*>(posts)[blockIdx.x * digits + digit] = total | posted;
  }
  make_starts(tile.in_tile);
#pragma unroll
  for (int item = 0; item < most_items; ++item) {
    if (const unsigned digit = (pairs[item].x >> shift) % digits; item < items) {
      tile.pairs[tile.in_tile[digit] + tile.of_warp[warp][digit] + ranks[item]] = pairs[item];
    }
  }
}

__device__ uint4 read_afresh(const uint4* from) {
  uint4 words;
  asm volatile("ld.relaxed.gpu.v4.b32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
               : "l"(from)
               : "memory");
  return words;
}

// A warp adds up every 32nd tile's post, two counts to a word, and a thread then takes a digit.
__device__ void add_up_posts(Tile& tile, const unsigned short* posts) {
  const unsigned warp = threadIdx.x / gpu::warp_size;
  const unsigned lane = threadIdx.x % gpu::warp_size;
  const auto add = [](uint4 a, uint4 b) {
    return make_uint4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
  };
  constexpr uint4 none{both_posted, both_posted, both_posted, both_posted};
  uint4 each[most_tiles / warps];
  for (unsigned marks = 0; marks != both_posted;) {
#pragma unroll
    for (unsigned step = 0; step < most_tiles / warps; ++step) {
      const std::size_t other = step * warps + warp;
      each[step] = other < gridDim.x
                       ? read_afresh(reinterpret_cast<const uint4*>(posts + other * digits) + lane)
                       : none;
    }
    marks = both_posted;
#pragma unroll
    for (const uint4& post : each) {
      marks &= post.x & post.y & post.z & post.w;
    }
  }
  uint4 all{};
  uint4 earlier{};
#pragma unroll
  for (unsigned step = 0; step < most_tiles / warps; ++step) {
    const uint4 marked = each[step];
    const uint4 post{marked.x ^ both_posted, marked.y ^ both_posted, marked.z ^ both_posted,
                     marked.w ^ both_posted};
    all = add(all, post);
    earlier = add(earlier, step * warps + warp < blockIdx.x ? post : uint4{});
  }
  __syncthreads();  // order_tile() has done with of_warp
  reinterpret_cast<uint4*>(tile.of_warp[warp])[lane] = all;
  reinterpret_cast<uint4*>(tile.earlier_of_warp[warp])[lane] = earlier;
  __syncthreads();
  if (threadIdx.x < 2 * digits) {
    const bool is_earlier = threadIdx.x >= digits;
    unsigned total = 0;
    for (const auto& counts : is_earlier ? tile.earlier_of_warp : tile.of_warp) {
      total += counts[threadIdx.x % digits];
    }
    (is_earlier ? tile.in_earlier_tiles : tile.in_all_tiles)[threadIdx.x % digits] = total;
  }
  make_starts(tile.in_all_tiles);
}

__global__ void __launch_bounds__(threads, 1)
    sort_tiles(Pairs from, Pairs to, int count, int items, int bits, unsigned short* posts) {
  extern __shared__ uint4 tile_memory[];
  Tile& tile = *reinterpret_cast<Tile*>(tile_memory);
  const int own_count =
      min(items * threads, count - static_cast<int>(blockIdx.x) * items * threads);
  const std::size_t posts_per_pass = std::size_t{gridDim.x} * digits;
  static_assert(most_passes * digits == threads);
  unsigned short* const own_posts = posts + std::size_t{blockIdx.x} * digits;
  own_posts[threadIdx.x / digits * posts_per_pass + threadIdx.x % digits] = 0;
  for (int shift = 0; shift < bits; shift += digit_bits, posts += posts_per_pass) {
    cooperative_groups::this_grid().sync();  // the first is for the cleared posts
    gpu::wait_for_previous_kernel();
    gpu::let_next_kernel_begin();
    order_tile(tile, from, count, items, shift, posts);
    add_up_posts(tile, posts);
    for (auto i = static_cast<int>(threadIdx.x); i < own_count; i += threads) {
      const uint2 pair = tile.pairs[i];
      const unsigned digit = (pair.x >> shift) % digits;
      const unsigned place =
          tile.in_all_tiles[digit] + tile.in_earlier_tiles[digit] + i - tile.in_tile[digit];
      to.keys[place] = pair.x;
      to.values[place] = static_cast<int>(pair.y);
    }
    const Pairs emptied = from;
    from = to;
    to = emptied;
  }
}

}  // namespace

bool fits_resident_sort(int count) {
  const gpu::Limits& limits = gpu::limits();
  return limits.cooperative_launch && limits.multiprocessors <= most_tiles &&
         sizeof(Tile) <= limits.shared_bytes_per_block &&
         count <= limits.multiprocessors * threads * most_items;
}

std::size_t resident_sort_bytes() {
  return sizeof(unsigned short) * most_passes * digits * gpu::limits().multiprocessors;
}

Pairs resident_sort(Pairs given, Pairs spare, int count, int bits, void* scratch, Stream stream) {
  const int items = divide_up(count, gpu::limits().multiprocessors * threads);
  const unsigned tiles = divide_up(count, items * threads);
  gpu::allow_shared_bytes(sort_tiles, sizeof(Tile));
  gpu::launch_early(sort_tiles, {tiles, threads, sizeof(Tile), stream, true}, given, spare, count,
                    items, bits, static_cast<unsigned short*>(scratch));
  return divide_up(bits, digit_bits) % 2 == 1 ? spare : given;
}

}  // namespace gpubench::tbe
#endif
