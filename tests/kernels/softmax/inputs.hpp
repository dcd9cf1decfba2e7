// Seeded inputs for the softmax tests.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <random>
#include <type_traits>
#include <vector>

#include <gpubench/types.hpp>

#include "kernels/softmax/softmax.hpp"

namespace gpubench::softmax::test {

inline constexpr float infinity = std::numeric_limits<float>::infinity();

template <class T>
struct Rows {
  std::int64_t length;
  std::vector<T> values;

  Shape shape() const { return {static_cast<std::int64_t>(values.size()) / length, length}; }

  void append(const std::vector<float>& row) {
    for (const float value : row) {
      values.push_back(static_cast<T>(value));
    }
  }
};

// Normal with deviation 4. Drawn from a pool, which is several times faster.
inline std::vector<float> normal_values(std::int64_t count, std::uint32_t seed) {
  static const std::vector<float> pool = [] {
    std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed): tests must repeat
    std::normal_distribution<float> normal(0, 4);
    std::vector<float> values(std::size_t{1} << 18);
    std::ranges::generate(values, [&] { return normal(engine); });
    return values;
  }();
  std::minstd_rand engine(seed);
  std::vector<float> values(count);
  std::ranges::generate(values, [&] { return pool[engine() % pool.size()]; });
  return values;
}

template <class T>
Rows<T> normal_rows(Shape shape) {
  Rows<T> rows{shape.length, {}};
  rows.append(normal_values(shape.rows * shape.length, static_cast<std::uint32_t>(shape.length)));
  return rows;
}

// One row for each way in which a fast softmax or top-k goes wrong.
template <class T>
Rows<T> edge_case_rows(std::int64_t length) {
  constexpr float largest = std::is_same_v<T, f16> ? 65504.0F : 0x1.fep127F;
  constexpr float huge = std::is_same_v<T, f16> ? 6e4F : 1e10F;
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const std::int64_t last = length - 1;
  const std::int64_t middle = length / 2;
  const auto fraction = [=](std::int64_t i) {
    return static_cast<float>(i) / static_cast<float>(length);
  };

  Rows<T> rows{length, {}};
  std::uint32_t seed = 0;
  const auto add = [&](const std::function<float(std::int64_t, float)>& element) {
    std::vector<float> row = normal_values(length, ++seed);
    for (std::int64_t i = 0; i < length; ++i) {
      row[i] = element(i, row[i]);
    }
    rows.append(row);
  };
  // Rows that hold `value` wherever `is_masked` says so.
  const auto add_masked = [&](float value, const std::function<bool(std::int64_t)>& is_masked) {
    add([&](std::int64_t i, float x) { return is_masked(i) ? value : x; });
  };
  add([=](std::int64_t, float x) { return x + 1e4F; });
  add([=](std::int64_t, float x) { return x - 1e4F; });
  add_masked(-infinity, [=](std::int64_t i) { return i % 3 == 1; });
  add_masked(-infinity, [=](std::int64_t i) { return i < middle; });
  add_masked(-infinity, [=](std::int64_t i) { return i != 0; });
  add_masked(-infinity, [=](std::int64_t i) { return i != last; });
  add([=](std::int64_t, float) { return -infinity; });
  add_masked(infinity, [=](std::int64_t i) { return i == middle; });
  add_masked(nan, [=](std::int64_t i) { return i == last; });
  add([=](std::int64_t i, float x) { return i == middle ? nan : (i == 0 ? x : -infinity); });
  add([=](std::int64_t, float) { return nan; });
  add([=](std::int64_t, float) { return huge; });
  add([=](std::int64_t, float) { return -largest; });
  add_masked(-largest, [=](std::int64_t i) { return i % 2 == 0; });
  add([=](std::int64_t i, float) { return i % 2 == 0 ? -largest : largest; });
  add([=](std::int64_t i, float) { return i % 2 == 0 ? -0.0F : 0.0F; });
  add([=](std::int64_t i, float) { return 30 * fraction(i); });
  add([=](std::int64_t i, float) { return -30 * fraction(i); });
  add([=](std::int64_t, float x) { return static_cast<float>(static_cast<int>(x / 4)); });
  return rows;
}

}  // namespace gpubench::softmax::test
