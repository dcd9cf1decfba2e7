// The numbers here come from sweeps over types, sizes and selectivities on an H100.
#include <algorithm>

#include <gpubench/detail/integers.hpp>

#include "kernels/primitives/pack_ops.hpp"
#include "kernels/primitives/plans.hpp"
#include "kernels/primitives/primitives.hpp"
#include "kernels/primitives/scratch.hpp"

namespace gpubench::primitives {
namespace {

// Small inputs get smaller tiles, down to this many: about what one step of the look-back reads.
constexpr std::int64_t few_tiles = 32;

GridStridePlan plan_grid_stride(std::int64_t packs, int threads, int max_blocks) {
  const auto chunks = divide_up(packs, std::int64_t{threads} * loads_in_flight);
  const auto blocks = std::clamp<std::int64_t>(chunks, 1, std::min(max_blocks, max_reduce_blocks));
  return {.blocks = static_cast<int>(blocks), .threads = threads};
}

std::size_t shared_bytes_of_chip() {
  const gpu::Limits& limits = gpu::limits();
  return limits.shared_bytes_per_multiprocessor * limits.multiprocessors;
}

// The most that any call on up to n items has. The widest items have the most, and tiles that are
// not full come at most 2 * few_tiles at a time.
std::int64_t max_tiles(std::int64_t n) {
  constexpr std::int64_t smallest_tile = std::int64_t{tile_threads} * Pack<std::int64_t>::size;
  constexpr std::int64_t full_tile = smallest_tile * usual_packs_per_thread;
  return 1 + std::min(n / smallest_tile, n / full_tile + 2 * few_tiles);
}

}  // namespace

// Many blocks balance the multiprocessors better than one long-lived wave does.
GridStridePlan plan_reduction(std::int64_t packs) {
  return plan_grid_stride(packs, packs < 1 << 17 ? 256 : 1024, max_reduce_blocks);
}

GridStridePlan plan_search(std::int64_t packs) {
  return plan_grid_stride(packs, packs < 1 << 17 ? 256 : 512, 2 * gpu::limits().multiprocessors);
}

int prefetch_distance(std::size_t tile_bytes) {
  return static_cast<int>(gpu::limits().l2_bytes / 32 / tile_bytes);
}

TilePlan plan_tiles(std::int64_t packs, int inputs, int max_packs) {
  const auto per_thread =
      static_cast<int>(std::min<std::int64_t>(packs / (few_tiles * tile_threads) | 1, max_packs));
  const std::size_t block_bytes = std::size_t{pack_bytes} * tile_threads * per_thread * inputs;
  return {.packs_per_thread = per_thread,
          .prefetch_distance = prefetch_distance(block_bytes),
          .first_wave = static_cast<int>(shared_bytes_of_chip() / block_bytes)};
}

bool takes_many_waves(std::int64_t bytes) {
  return static_cast<std::size_t>(bytes) >= 8 * shared_bytes_of_chip();
}

std::size_t scratch_bytes(std::int64_t n) {
  // The sort scans its counts.
  const std::int64_t tiles = max_tiles(std::max<std::int64_t>(n, max_sort_keys));
  return sizeof(Scratch) + tiles * sizeof(LookbackSlot);
}

std::size_t scan_scratch_bytes(std::int64_t n) {
  const std::int64_t tiles = max_tiles(n);
  return tiles <= max_short_tiles ? sizeof(TileScratch) + tiles * sizeof(LookbackSlot)
                                  : scratch_bytes(n);
}

}  // namespace gpubench::primitives
