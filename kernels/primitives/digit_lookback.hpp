// A radix pass in one launch, as in Onesweep (Adinets and Merrill, 2022). The digits were counted
// beforehand, and each tile learns where its runs go by a decoupled look-back for each digit.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/common/tile_state.hpp"
#include "kernels/primitives/radix_tile.hpp"
#include "kernels/primitives/workspace_layout.hpp"

namespace gpubench::primitives {

// A word for each tile and digit, with a status in its low two bits. All are zero before the first
// of a series of passes. Their traffic is a large part of a pass's, so they have 32 bits if that
// is enough.
class DigitSlots {
 public:
  DigitSlots() = default;

  // For the smallest tiles, since the size of a workspace does not depend on the GPU.
  DigitSlots(std::int64_t n, int tile_items, WorkspaceLayout& layout)
      : tiles_(tile_count(n, tile_items)),
        is_wide_(n >= max_narrow_count),
        packs_(layout.take<Pack<unsigned>>(pack_count())) {}

  // The part of them that larger tiles need.
  DigitSlots for_tiles(std::int64_t n, int tile_items) const {
    DigitSlots part = *this;
    part.tiles_ = tile_count(n, tile_items);
    return part;
  }

  GPUBENCH_HOST_DEVICE int tiles() const { return tiles_; }

  // By the whole grid.
  __device__ void clear() const {
    for (std::int64_t pack = std::int64_t{block_size()} * blockIdx.x + thread_index();
         pack < pack_count(); pack += std::int64_t{block_size()} * gridDim.x) {
      packs_[pack] = {};
    }
  }

  // Of this thread's digit.
  __device__ Word read(int tile) const {
    return is_wide_ ? gpu::read_relaxed(slot<Word>(tile)) : gpu::read_relaxed(slot<unsigned>(tile));
  }
  __device__ void write(int tile, Word word) const {
    if (is_wide_) {
      gpu::write_relaxed(slot<Word>(tile), word);
    } else {
      gpu::write_relaxed(slot<unsigned>(tile), static_cast<unsigned>(word));
    }
  }

 private:
  static constexpr int max_narrow_count = (1 << 30) - (1 << 16);  // less a tile of padding

  static int tile_count(std::int64_t n, int tile_items) {
    return static_cast<int>(divide_up<std::int64_t>(n, tile_items));
  }

  GPUBENCH_HOST_DEVICE std::int64_t pack_count() const {
    return std::int64_t{tiles_} * radix * (is_wide_ ? 2 : 1) / pack_words;
  }

  template <class Slot>
  __device__ Slot* slot(int tile) const {
    return reinterpret_cast<Slot*>(packs_) + (std::int64_t{tile} * radix + thread_index());
  }

  int tiles_ = 0;
  bool is_wide_ = false;
  Pack<unsigned>* packs_ = nullptr;
};

// What a pass needs beside its slots.
struct DigitCounts {
  Word counts[radix];
  unsigned tiles_claimed;  // zero at first
};

// The `starts` of RadixTile::arrange(), in a grid with a block for each tile.
class DigitLookback {
 public:
  // By the whole block. `pass` counts the passes that have run on these slots.
  __device__ DigitLookback(const DigitSlots& slots, DigitCounts* counts, int pass)
      : slots_(slots),
        counts_(counts),
        inclusive_(aggregate + 1 + pass % 2),
        tile_(claim_tile(counts)) {}

  __device__ int tile() const { return tile_; }

  __device__ void announce(unsigned count) {
    count_ = count;
    slots_.write(tile_, Word{count} << 2 | aggregate);
  }

  // By the whole block.
  __device__ std::int64_t start() const {
    Word start = tile_ == 0 ? sum_of_lower_digits(counts_->counts[thread_index() % radix]) : 0;
    if (has_digit()) {
      if (tile_ > 0) {
        start = end_of_earlier_tiles();
      }
      slots_.write(tile_, (start + count_) << 2 | inclusive_);
    }
    return static_cast<std::int64_t>(start);
  }

 private:
  // The two statuses above it mean "inclusive" in alternate passes, so no pass clears the slots.
  static constexpr unsigned aggregate = 1;

  // Slots that are read at a time. More would slow down the writes of the items.
  static constexpr int window = 2;

  // Tiles are claimed in order, so all earlier ones are in running blocks.
  __device__ static int claim_tile(DigitCounts* counts) {
    __shared__ int claimed;
    if (thread_index() == 0) {
      claimed = static_cast<int>(atomicAdd(&counts->tiles_claimed, 1U));
    }
    __syncthreads();
    return claimed;
  }

  __device__ Word end_of_earlier_tiles() const {
    Word sum = 0;
    for (int nearest = tile_ - 1;;) {
      Word words[window];
#pragma unroll
      for (int i = 0; i < window; ++i) {
        words[i] = slots_.read(std::max(nearest - i, 0));
      }
#pragma unroll
      for (const Word word : words) {
        if ((word & 3) == inclusive_) {
          return sum + (word >> 2);
        }
        if ((word & 3) != aggregate || nearest == 0) {
          break;  // and read it again
        }
        sum += word >> 2;
        --nearest;
      }
    }
  }

  const DigitSlots& slots_;
  DigitCounts* counts_;
  unsigned inclusive_;
  int tile_;
  unsigned count_ = 0;
};

// Runs kernel(tile, arguments...) with a block for each tile.
template <class Tile, class... Parameters, class... Arguments>
void launch_pass(void (*kernel)(Tile, Parameters...), Tile tile, const DigitSlots& slots,
                 Stream stream, Arguments... arguments) {
  // Not only for this tile, since another thread may be about to launch a larger one.
  gpu::allow_shared_bytes(kernel, Tile::largest().shared_bytes());
  gpu::launch_early(
      kernel, {static_cast<unsigned>(slots.tiles()), radix_threads, tile.shared_bytes(), stream},
      tile, arguments...);
}

// Has L2 fetch the tile that begins at `first`, if there is one.
template <class T>
__device__ void prefetch_tile(const T* items, std::int64_t n, std::int64_t first, int tile_items) {
  if (thread_index() == radix_threads - 1 && first < n) {
    prefetch_items(items + first, static_cast<int>(std::min<std::int64_t>(n - first, tile_items)));
  }
}

}  // namespace gpubench::primitives
