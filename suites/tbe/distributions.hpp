// The distributions from which ids are drawn.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include <gpubench/generators.hpp>

namespace gpubench::tbe {

class RandomStream {
 public:
  explicit RandomStream(std::uint64_t key) : bits_{key} {}

  double fraction() { return static_cast<double>(bits_(drawn_++) >> 11) * 0x1p-53; }
  std::int64_t below(std::int64_t bound) {
    return static_cast<std::int64_t>(bits_(drawn_++) % static_cast<std::uint64_t>(bound));
  }

 private:
  RandomBits bits_;
  std::int64_t drawn_ = 0;
};

// P(k) in proportion to (k + shift)^-exponent, for k from 0 up to `count`. Draws from the
// continuous distribution, rounds down, and corrects the bias of that by rejection sampling.
class PowerLaw {
 public:
  PowerLaw(double shift, double exponent, double count)
      : shift_(shift),
        decay_(exponent == 1 ? 1e-12 : exponent - 1),
        count_(count),
        total_(mass_within(count / shift)),
        min_excess_(excess(shift)) {}

  std::uint64_t operator()(RandomStream& random) const {
    while (true) {
      const double k = std::floor(
          shift_ * std::expm1(-std::log1p(-random.fraction() * total_ * decay_) / decay_));
      if (k < count_ && random.fraction() * excess(k + shift_) <= min_excess_) {
        return static_cast<std::uint64_t>(k);
      }
    }
  }

 private:
  // The integral of x^-exponent from 1 to 1 + width.
  double mass_within(double width) const {
    return -std::expm1(-decay_ * std::log1p(width)) / decay_;
  }
  double excess(double x) const { return x * mass_within(1 / x); }

  double shift_;
  double decay_;
  double count_;
  double total_;
  double min_excess_;
};

// A random one-to-one map of [0, count) that takes no memory: a Feistel network, applied again
// until it lands within the range.
class RandomPermutation {
 public:
  RandomPermutation(std::int64_t count, RandomBits bits)
      : count_(count),
        half_bits_((static_cast<int>(std::bit_width(count_)) + 1) / 2),
        bits_(bits) {}

  GPUBENCH_HOST_DEVICE std::int64_t operator()(std::uint64_t number) const {
    const std::uint64_t mask = (std::uint64_t{1} << half_bits_) - 1;
    do {
      for (std::uint64_t round = 0; round < 4; ++round) {
        const std::uint64_t low = number & mask;
        number =
            low << half_bits_ |
            ((number >> half_bits_ ^ bits_(static_cast<std::int64_t>(4 * low + round))) & mask);
      }
    } while (number >= count_);
    return static_cast<std::int64_t>(number);
  }

 private:
  std::uint64_t count_;
  int half_bits_;
  RandomBits bits_;
};

}  // namespace gpubench::tbe
