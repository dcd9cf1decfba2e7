// A thread's items of a tile, copied to registers so that the block can rearrange the tile in
// place.
#pragma once

#include <algorithm>
#include <cstdint>

#include <gpubench/detail/integers.hpp>

#include "kernels/primitives/pack_ops.hpp"
#include "kernels/primitives/tile.hpp"

namespace gpubench::primitives {

// Unrolled, so that what `action` indexes with the pack's number stays in registers.
template <class T, int MaxPacks, class Action>
__device__ void for_each_pack(const Tile<T, MaxPacks>& tile, Action action) {
#pragma unroll
  for (int pack = 0; pack < MaxPacks; ++pack) {
    if (pack < tile.packs_per_thread()) {
      action(pack);
    }
  }
}

// One bit for each of a thread's items.
template <class T, int MaxPacks = usual_packs_per_thread>
class Flags {
 public:
  // flags_of(pack) gives the bits of each pack in turn. Items past the array's end are not flagged.
  template <class FlagsOf>
  __device__ Flags(const Tile<T, MaxPacks>& tile, FlagsOf flags_of) {
    for_each_pack(tile, [&](int pack) {
      const int first = pack * Pack<T>::size;
      words_[first / 32] |= flags_of(pack) << (first % 32);
    });
#pragma unroll
    for (int word = 0; word < word_count; ++word) {
      const int valid = std::clamp(tile.count() - tile.thread_offset() - 32 * word, 0, 32);
      words_[word] &= static_cast<std::uint32_t>((std::uint64_t{1} << valid) - 1);
    }
  }

  __device__ bool has(int pack, int i) const {
    const int item = pack * Pack<T>::size + i;
    return (words_[item / 32] & 1U << (item % 32)) != 0;
  }

  __device__ int count() const {
    int flagged = 0;
#pragma unroll
    for (const std::uint32_t word : words_) {
      flagged += static_cast<int>(__popc(word));
    }
    return flagged;
  }

 private:
  static constexpr int word_count = divide_up(MaxPacks * Pack<T>::size, 32);

  std::uint32_t words_[word_count] = {};
};

template <class T, int MaxPacks = usual_packs_per_thread>
class ThreadItems {
 public:
  __device__ explicit ThreadItems(const Tile<T, MaxPacks>& tile) : tile_(tile) {
    for_each_pack(tile, [&](int pack) { packs_[pack] = tile.thread_packs()[pack]; });
  }

  __device__ Flags<T, MaxPacks> flag_below(T threshold) const {
    const auto thresholds = Pack<T>::filled(threshold);
    return {tile_, [&](int pack) { return where_less(packs_[pack], thresholds); }};
  }

  // The items that differ from the one before them, and the array's first.
  __device__ Flags<T, MaxPacks> flag_run_heads(T before_tile) const {
    const int start = tile_.thread_offset();
    const auto before = Pack<T>::filled(start == 0 ? before_tile : tile_.items()[start - 1]);
    const unsigned is_first_item = tile_.first() == 0 && start == 0 ? 1 : 0;
    return {tile_, [&](int pack) {
              const Pack<T>& previous = pack == 0 ? before : packs_[pack - 1];
              const unsigned heads =
                  where_different(packs_[pack], predecessors(previous, packs_[pack]));
              return pack == 0 ? heads | is_first_item : heads;
            }};
  }

  // Calls action(item, whether it is flagged), in order.
  template <class Action>
  __device__ void for_each_item(const Flags<T, MaxPacks>& flags, Action action) const {
    for_each_pack(tile_, [&](int pack) {
#pragma unroll
      for (int i = 0; i < Pack<T>::size; ++i) {
        action(packs_[pack][i], flags.has(pack, i));
      }
    });
  }

  // Puts the flagged items into the tile, from `offset` on.
  __device__ void compact(const Flags<T, MaxPacks>& flags, int offset) const {
    T* to = tile_.items() + offset;
    for_each_item(flags, [&](Widened<T> item, bool is_flagged) {
      if (is_flagged) {
        *to++ = static_cast<T>(item);
      }
    });
  }

 private:
  // For each item of `pack`, the one before it.
  __device__ static Pack<T> predecessors(const Pack<T>& previous, const Pack<T>& pack) {
    if constexpr (sizeof(T) < 4) {
      Pack<T> shifted;
#pragma unroll
      for (int word = 0; word < pack_words; ++word) {
        const std::uint32_t low = word == 0 ? previous.words[pack_words - 1] : pack.words[word - 1];
        shifted.words[word] = __funnelshift_l(low, pack.words[word], 8 * sizeof(T));
      }
      return shifted;
    } else {
      return Pack<T>::generate(
          [&](int i) { return i == 0 ? previous[Pack<T>::size - 1] : pack[i - 1]; });
    }
  }

  const Tile<T, MaxPacks>& tile_;
  Pack<T> packs_[MaxPacks];
};

// For flag_run_heads(). Call it before waiting for the tile, so that the two loads overlap.
template <class T, int MaxPacks>
__device__ T item_before(const Tile<T, MaxPacks>& tile, const T* array) {
  return thread_index() == 0 && tile.first() > 0 ? array[tile.first() - 1] : T{};
}

// A block's tile of keys, and that of their values. Constructing it loads both, and has a barrier.
template <class T>
struct TilesByKey {
  Tile<T> keys;
  Tile<T> values;
  T key_before;  // for flag_run_heads()

  __device__ TilesByKey(const Tiling<T>& tiling, int number, const T* all_keys, const T* all_values,
                        T value_padding = {})
      : keys(tiling, number, 0), values(tiling, number, 1) {
    keys.start_loading(all_keys);
    values.start_loading(all_values, value_padding);
    key_before = item_before(keys, all_keys);
    wait_for_tiles();
  }
};

}  // namespace gpubench::primitives
