// Random inputs as pure functions of a key and an index, so any element can be had anywhere.
#pragma once

#include <cmath>
#include <cstdint>

#include <gpubench/backend.hpp>

namespace gpubench {

// 64 uniform bits: the index-th output of SplitMix64.
struct RandomBits {
  std::uint64_t key;

  GPUBENCH_HOST_DEVICE std::uint64_t operator()(std::int64_t index) const {
    std::uint64_t z = key + (static_cast<std::uint64_t>(index) + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
  }
};

// Uniform from `low` to `high`. Values are floats, so an f32 buffer holds them exactly and a
// reference may call the generator.
struct Uniform {
  RandomBits bits;
  float low;
  float high;

  GPUBENCH_HOST_DEVICE float operator()(std::int64_t index) const {
    const auto fraction =
        static_cast<float>(static_cast<std::uint32_t>(bits(index) >> 40)) * 0x1p-24F;
    return fmaf(fraction, high - low, low);
  }
};

// Normally distributed, out to 5.8 deviations, by Box and Muller's method. Host and GPU may differ
// in the last bits.
struct Normal {
  RandomBits bits;
  float mean;
  float deviation;

  GPUBENCH_HOST_DEVICE float operator()(std::int64_t index) const {
    const std::uint64_t word = bits(index);
    const auto area = static_cast<float>(static_cast<std::uint32_t>(word >> 40) + 1) * 0x1p-24F;
    const auto turn = static_cast<float>(static_cast<std::uint32_t>(word) >> 8) * 0x1p-24F;
    return fmaf(sqrtf(-2 * logf(area)) * cosf(6.2831853F * turn), deviation, mean);
  }
};

}  // namespace gpubench
