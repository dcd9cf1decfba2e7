// Generators: each is a pure function of the seed and an index.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>

#include <gpubench/generators.hpp>

namespace gpubench::primitives::suite {

// Uniform whole numbers from `low` to `high`, which are less than 2^32 apart.
struct UniformInts {
  RandomBits bits;
  std::int64_t low;
  std::int64_t high;

  GPUBENCH_HOST_DEVICE std::int64_t operator()(std::int64_t i) const {
    return low + static_cast<std::int64_t>((bits(i) >> 32) * (high - low + 1) >> 32);
  }
};

// Small and centred on 0, so that up to 2^34 of them, added in any order, neither overflow an i32
// nor are rounded in an f32.
inline UniformInts terms(RandomBits bits) {
  return {bits, -15, 15};
}

// The same holds for products of up to three of these.
inline UniformInts factors(RandomBits bits) {
  return {bits, -3, 3};
}

// In bits per bit. The k-th is that of k uniform words ANDed together; 0 is one repeated key.
inline constexpr std::array entropies{0.0, 1.0, 0.811, 0.544, 0.337, 0.201};

// Every bit has the given entropy, but for the highest of a float's exponent: that is 0, which
// rules out NaN.
template <class T>
class Keys {
 public:
  Keys(RandomBits bits, double entropy)
      : bits_(bits), words_(std::ranges::find(entropies, entropy) - entropies.begin()) {}

  GPUBENCH_HOST_DEVICE T operator()(std::int64_t i) const {
    std::uint64_t halves[2] = {half(2 * i), half(2 * i + 1)};
    if constexpr (std::is_floating_point_v<T>) {
      halves[0] &= ~(std::uint64_t{1} << (8 * sizeof(T) - 2));
    }
    T key;
    memcpy(&key, halves, sizeof key);
    return key;
  }

 private:
  GPUBENCH_HOST_DEVICE std::uint64_t half(std::int64_t number) const {
    std::uint64_t word = bits_(number * words_);
    for (int k = 1; k < words_; ++k) {
      word &= bits_(number * words_ + k);
    }
    return word;
  }

  RandomBits bits_;
  std::int64_t words_;
};

// The axis `keys` of the sorts. `sorted` and `reversed` are random keys that are then put in order.
enum class KeyKind { random, sorted, reversed, few, narrow };

template <class T>
struct KeysOfKind {
  KeyKind kind;
  Keys<T> random;
  RandomBits choices;

  GPUBENCH_HOST_DEVICE T operator()(std::int64_t i) const {
    constexpr std::int64_t few = 100;
    T key = random(kind == KeyKind::few ? UniformInts{choices, 0, few - 1}(i) : i);
    if (kind == KeyKind::narrow) {  // the high half of its bits is that of the first key
      const T own = key;
      key = random(0);
      memcpy(&key, &own, (sizeof(T) + 1) / 2);
    }
    return key;
  }
};

// Runs of equal keys, whose lengths are uniform from 1 to `longest`. They come in pairs that
// together hold longest + 1 items, which lets an item find its run without a scan.
struct Runs {
  RandomBits bits;
  std::int64_t longest;

  GPUBENCH_HOST_DEVICE std::int64_t operator()(std::int64_t i) const {
    constexpr std::int64_t exact_in_f32 = 1 << 24;
    const std::int64_t pair = i / (longest + 1);
    const bool is_in_second = i - pair * (longest + 1) >= UniformInts{bits, 1, longest}(pair);
    return (2 * pair + (is_in_second ? 1 : 0)) % exact_in_f32;
  }
};

// `others`, but for the marker from item `first` to item `last`.
struct WithMarker {
  UniformInts others;
  std::int64_t first;
  std::int64_t marker;
  std::int64_t last = INT64_MAX;

  GPUBENCH_HOST_DEVICE std::int64_t operator()(std::int64_t i) const {
    return i < first || i > last ? others(i) : marker;
  }
};

// Moves a 64-bit integer's value into its high half too, so that 32-bit arithmetic fails the
// checks.
template <class T, class Generator>
struct Widened {
  Generator narrow;

  GPUBENCH_HOST_DEVICE std::int64_t operator()(std::int64_t i) const {
    return narrow(i) * (std::is_integral_v<T> && sizeof(T) == 8 ? 0x1'0000'0001 : 1);
  }
};

template <class T>
Widened<T, UniformInts> terms_of(RandomBits bits) {
  return {terms(bits)};
}

// The index without its lowest bits.
struct Counting {
  int dropped_bits = 0;

  GPUBENCH_HOST_DEVICE std::int64_t operator()(std::int64_t i) const { return i >> dropped_bits; }
};

// Counts as finely as T allows without wrapping or rounding in n items.
template <class T>
Counting ascending(std::int64_t n) {
  constexpr int exact_bits =
      std::min(8 * static_cast<int>(sizeof(T)) - 1, std::is_same_v<T, float> ? 24 : 53);
  Counting counting;
  while ((n - 1) >> counting.dropped_bits >> exact_bits > 0) {
    ++counting.dropped_bits;
  }
  return counting;
}

// Random beneath a rising limit, so that a running maximum changes to the very end.
struct Rising {
  RandomBits bits;
  Counting limit;

  GPUBENCH_HOST_DEVICE std::int64_t operator()(std::int64_t i) const {
    return limit(i) - UniformInts{bits, 0, 100}(i);
  }
};

}  // namespace gpubench::primitives::suite
