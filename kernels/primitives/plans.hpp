// How the work of a call is cut up among blocks and threads.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpubench::primitives {

// For the kernels that only read. Each thread has loads_in_flight packs in flight.
struct GridStridePlan {
  int blocks;
  int threads;
};

inline constexpr int loads_in_flight = 4;

GridStridePlan plan_reduction(std::int64_t packs);

// All its blocks run at once, so that they pass through the input together.
GridStridePlan plan_search(std::int64_t packs);

// For the kernels that keep order. A block owns one tile of each input.
struct TilePlan {
  int packs_per_thread;   // odd, so that the threads' items start in different banks
  int prefetch_distance;  // in tiles: how far ahead a block prefetches into L2
  int first_wave;         // about how many blocks start at once
};

inline constexpr int tile_threads = 128;
inline constexpr int usual_packs_per_thread = 7;

TilePlan plan_tiles(std::int64_t packs, int inputs, int max_packs);

// Whether an input is long enough for tiles that are larger than usual. Those need fewer
// look-backs, which an H200's memory would otherwise wait for.
bool takes_many_waves(std::int64_t bytes);

// How many tiles ahead a block prefetches into L2.
int prefetch_distance(std::size_t tile_bytes);

}  // namespace gpubench::primitives
