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
  DigitSlots(std::int64_t n, int tile_items, WorkspaceLayout& layout)
      : tiles_(static_cast<int>(divide_up<std::int64_t>(n, tile_items))),
        is_wide_(n + tile_items >= 1 << 30),
        packs_(layout.take<Pack<unsigned>>(pack_count())) {}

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

// The `starts` of RadixTile::arrange(), for a block that takes tile after tile.
class DigitLookback {
 public:
  // `pass` counts the passes that have run on these slots.
  __device__ DigitLookback(const DigitSlots& slots, DigitCounts* counts, int pass)
      : slots_(slots), counts_(counts), inclusive_(aggregate + 1 + pass % 2) {}

  // By the whole block. Tiles are claimed in order, so all earlier ones are in running blocks.
  __device__ bool claim_tile() {
    __shared__ int claimed;
    if (thread_index() == 0) {
      claimed = static_cast<int>(atomicAdd(&counts_->tiles_claimed, 1U));
    }
    __syncthreads();
    tile_ = claimed;
    return tile_ < slots_.tiles();
  }

  __device__ int tile() const { return tile_; }

  __device__ void announce(unsigned count) {
    count_ = count;
    slots_.write(tile_, Word{count} << 2 | aggregate);
  }

  // By the whole block.
  __device__ std::int64_t start() const {
    const Word start =
        tile_ == 0
            ? block_exclusive_scan<Sum<Word>, radix_threads>(counts_->counts[thread_index()]).prefix
            : end_of_earlier_tiles();
    slots_.write(tile_, (start + count_) << 2 | inclusive_);
    return static_cast<std::int64_t>(start);
  }

 private:
  // The two statuses above it mean "inclusive" in alternate passes, so no pass clears the slots.
  static constexpr unsigned aggregate = 1;

  // Dozens of tiles wait at any time, which would take too long to read one after the other.
  static constexpr int window = 8;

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
  int tile_ = 0;
  unsigned count_ = 0;
};

// As many blocks as run at once, or a few more.
inline unsigned blocks_for_pass(const DigitSlots& slots) {
  return std::min(slots.tiles(), 4 * gpu::limits().multiprocessors);
}

// Has L2 fetch a tile that another block will soon claim.
template <class T>
__device__ void prefetch_tile(const T* items, std::int64_t n, int tile, int tile_items) {
  if (const std::int64_t first = std::int64_t{tile} * tile_items;
      thread_index() == radix_threads - 1 && first < n) {
    prefetch_items(items + first, static_cast<int>(std::min<std::int64_t>(n - first, tile_items)));
  }
}

}  // namespace gpubench::primitives
