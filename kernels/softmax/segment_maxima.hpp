// The one pass of top-k over a row. It cuts the row into segments of equal length, and finds the
// maximum of each while it sums the exponentials. Its cost depends neither on k nor on the data.
#pragma once

#include <cstdint>

#include <gpubench/detail/integers.hpp>
#include <gpubench/gpu/relaxed.hpp>

#include "kernels/softmax/partial.hpp"
#include "kernels/softmax/paths.hpp"

namespace gpubench::softmax {

// A row's segments, of 2^pack_bits packs each, and at least min_segment_packs.
struct Segments {
  Span span;
  int pack_bits;

  __device__ int count() const { return (span.end - span.begin + (1 << pack_bits) - 1) >> pack_bits; }
  __device__ int first_pack(int segment) const { return span.begin + (segment << pack_bits); }
};

// A warp holds a tile of Packs coalesced loads. Returns to lane i the maximum of the tile's i-th
// run of Packs packs: at each step a lane hands half of its maxima to a partner.
template <class T, int Packs>
__device__ float max_of_run(const Tile<T, Packs>& tile) {
  const int lane = gpu::own_lane();
  float maxima[Packs];
#pragma unroll
  for (int p = 0; p < Packs; ++p) {
    maxima[p] = max_in(tile.packs[p]);
  }
#pragma unroll
  for (int half = Packs / 2; half > 0; half /= 2) {
    const bool upper = (lane & half) != 0;
#pragma unroll
    for (int i = 0; i < half; ++i) {
      const float kept = upper ? maxima[i + half] : maxima[i];
      const float given = upper ? maxima[i] : maxima[i + half];
      maxima[i] = fmaxf(kept, gpu::shuffle_xor(given, half));
    }
  }
  constexpr int runs_per_load = gpu::warp_size / Packs;
  return gpu::shuffle(maxima[0], lane % runs_per_load * Packs + lane / runs_per_load);
}

// Run by warp number `warp` of the row's `warps`. Calls store(segment, its maximum), where NaN counts
// as -inf, and adds the elements to `running` if `sums` is set. Each tile is loaded while the one
// before is summed.
template <class T, class Store>
__device__ void find_maxima(const Row<T>& row, Segments segments, int warp, int warps,
                            RunningPartial& running, bool sums, Store store) {
  constexpr int run = min_segment_packs;
  constexpr int tile_packs = run * gpu::warp_size;
  const Span span = segments.span;
  const int lane = gpu::own_lane();
  const int step = max(tile_packs, 1 << segments.pack_bits);  // whole segments and whole tiles
  const int lanes = min((1 << segments.pack_bits) / run, gpu::warp_size);  // of a segment
  const auto load = [&](int offset) {
    return row.template load<run>(span, span.begin + offset + lane, gpu::warp_size);
  };
  const int end = span.end - span.begin;
  int offset = warp * step;
  Tile<T, run> next = load(offset);
  float max = minus_infinity;
#pragma unroll 1
  while (offset < end) {
    const Tile<T, run> tile = next;
    const int own_pack = (offset & -step) + lane * run;
    offset += tile_packs;
    const bool ends_step = (offset & (step - 1)) == 0 || offset >= end;
    offset += ends_step ? (warps - 1) * step : 0;
    next = load(offset);
    max = fmaxf(max, max_of_run(tile));
    if (ends_step) {
#pragma unroll 1
      for (int distance = 1; distance < lanes; distance *= 2) {
        max = fmaxf(max, gpu::shuffle_xor(max, distance));
      }
      if ((lane & (lanes - 1)) == 0 && own_pack < end) {
        store(own_pack >> segments.pack_bits, max);
      }
      max = minus_infinity;
    }
    if (sums) {
      running.raise_max(tile.max());
      running.add(tile);
    }
  }
}

// How the blocks that share a row hand their warps' Partials and their segments' maxima to the last
// of them, through scratch memory. A Partial is never all zero bits, nor is the complement of a
// maximum, so each word is its own flag. GPUs start blocks in order, so the last one waits only for
// blocks that are running.
class PostedMaxima {
 public:
  // In packs of 16 bytes.
  GPUBENCH_HOST_DEVICE static constexpr int packs_per_row(int warps, int segments) {
    return divide_up(segments, 4) + divide_up(warps, 2);
  }

  __device__ PostedMaxima(uint4* scratch, int row, int warps, int max_segments)
      : maxima_(scratch + row * packs_per_row(warps, max_segments)),
        partials_(reinterpret_cast<std::uint64_t*>(maxima_ + divide_up(max_segments, 4))),
        warps_(warps) {}

  __device__ void post_maximum(int segment, float max) const {
    gpu::write_relaxed(reinterpret_cast<unsigned*>(maxima_) + segment, ~__float_as_uint(max));
  }

  __device__ void post_partial(int warp, Partial partial) const {
    gpu::write_relaxed(partials_ + warp, gpu::same_bits<std::uint64_t>(partial));
  }

  // Brings the words into L2, so that their miss overlaps the loads of the row.
  __device__ void prefetch(int segments) const {
#pragma unroll 1
    for (int i = kernels::thread_index(); i < packs_per_row(warps_, segments);
         i += kernels::block_size()) {
      gpu::prefetch(maxima_ + i);
    }
  }

  // By all threads of the last block. Moves the maxima to `to`, padded with NaN to a multiple of
  // four, and leaves the words zero. Returns the calling thread's share of the Partials.
  __device__ Partial collect(int segments, float* to) const {
    Partial total = Merge::identity();
#pragma unroll 1
    for (int i = kernels::thread_index(); i < warps_ || 4 * i < segments;
         i += kernels::block_size()) {
      const int wanted = segments - 4 * i;
      auto partial = gpu::same_bits<std::uint64_t>(Merge::identity());
      uint4 four{};
      do {
        partial = i < warps_ ? gpu::read_relaxed(partials_ + i) : partial;
        four = wanted > 0 ? gpu::read_relaxed(maxima_ + i) : four;
      } while (partial == 0 ||
               int{four.x != 0} + int{four.y != 0} + int{four.z != 0} + int{four.w != 0} <
                   min(wanted, 4));
      if (wanted > 0) {
        reinterpret_cast<uint4*>(to)[i] = {~four.x, ~four.y, ~four.z, ~four.w};
        maxima_[i] = {};
      }
      if (i < warps_) {
        partials_[i] = 0;
      }
      total = Merge::combine(total, gpu::same_bits<Partial>(partial));
    }
    return total;
  }

 private:
  uint4* maxima_;
  std::uint64_t* partials_;
  int warps_;
};

}  // namespace gpubench::softmax
