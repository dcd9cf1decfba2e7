// The one pass of top-k over a row. It cuts the row into segments of equal length, and finds the
// maximum of each while it sums the exponentials. Its cost depends neither on k nor on the data.
#pragma once

#include "kernels/softmax/partial.hpp"
#include "kernels/softmax/paths.hpp"

namespace gpubench::softmax {

// A row's segments, of 2^pack_bits packs each, and at least min_segment_packs.
struct Segments {
  Span span;
  int pack_bits;

  __device__ int count() const {
    return (span.end - span.begin + (1 << pack_bits) - 1) >> pack_bits;
  }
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

// Run by warp number `warp` of the row's `warps`. Calls store(segment, its maximum), where NaN
// counts as -inf, and adds the elements to `running` if `sums` is set. Each tile is loaded while
// the one before is summed.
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

}  // namespace gpubench::softmax
