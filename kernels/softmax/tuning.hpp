// The choices that differ between cards, from sweeps over shapes on each. Sizes are in packs of 16
// bytes. A card without a row of its own gets the H100's.
#pragma once

#include <array>
#include <string_view>

#include <gpubench/gpu/runtime.hpp>

namespace gpubench::softmax {

// What a block of a cluster takes of a row.
struct ClusterSlice {
  int packs;
  int threads;
};

// For rows of more than `above` packs and at most `up_to`.
struct ClusterChoice {
  int above;
  int up_to;
  ClusterSlice slice;
};

struct SoftmaxTuning {
  int max_staged_length;  // in elements, for in_shared_memory()
  bool has_odd_tiles;     // of 3 and 5 packs, where the exponentials of padding would cost time
  ClusterSlice slice{.packs = 2048, .threads = 256};
  std::array<ClusterChoice, 2> in_large_batches{};  // exceptions to `slice`
};

struct TopKTuning {
  int threads_per_multiprocessor = 1024;  // as the registers allow
  int small_k = 16;
  int min_segments = 1024;  // fewer would hardly shorten the selection

  // In elements. Such rows go to shared memory, with as little as one warp for each.
  int max_short_length = 512;

  // Where rows are too few to fill the GPU, blocks share them.
  int few_rows = 16;  // from here on, only rows of more than min_shared_packs_of_more are shared
  int min_shared_packs_of_more = 8192;
  int very_few_rows = 8;                  // fewer, with a small k, get blocks of half the size
  int max_packs_for_half_blocks = 16384;  // as do rows up to this long
  int max_packs_for_half_gpu = 65536;

  // Otherwise a row gets a block of at least 32, 64 or 128 threads up to these lengths, then 256.
  int max_packs_for_32 = 1024;
  int max_packs_for_64 = 4096;  // if k is at most twice small_k
  int max_packs_for_128 = 32768;
};

struct CardTuning {
  std::string_view name;  // part of the device's
  SoftmaxTuning f32{.max_staged_length = 256, .has_odd_tiles = false};
  SoftmaxTuning narrow{.max_staged_length = 96, .has_odd_tiles = true};  // f16 and bf16
  TopKTuning top_k{};
};

inline constexpr CardTuning card_tunings[] = {
    {.name = "H100"},
    // Its memory is so fast that 16-bit rows are nearly bound by their exponentials.
    {.name = "H200",
     .narrow = {.max_staged_length = 96,
                .has_odd_tiles = true,
                .in_large_batches = {{{0, 20480, {2048, 128}}, {28672, 32768, {4096, 256}}}}}},
};

// Of the calling thread's current device.
inline const CardTuning& card_tuning() {
  for (const CardTuning& tuning : card_tunings) {
    if (gpu::limits().name.find(tuning.name) != std::string::npos) {
      return tuning;
    }
  }
  return card_tunings[0];
}

}  // namespace gpubench::softmax
