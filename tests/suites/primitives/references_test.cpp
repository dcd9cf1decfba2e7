// The references against the standard library.
#include "suites/primitives/references.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <random>

#include "tests/suites/primitives/host_and_gpu.hpp"

namespace gpubench::primitives::suite {
namespace {

using Items = std::vector<std::int32_t>;
using Positions = std::vector<std::int64_t>;

// On both sides of the chunks into which the references cut their input.
constexpr std::array sizes{1, 2, 7, 1023, 1024, 1025, 5003};

Items random_items(int n, int max_magnitude, int seed = 1) {
  std::mt19937 random(seed * 10'000 + n);
  Items items(n);
  std::ranges::generate(
      items, [&] { return std::uniform_int_distribution(-max_magnitude, max_magnitude)(random); });
  return items;
}

Positions all_positions(std::size_t n) {
  Positions positions(n);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

template <class T>
void expect_ordinals_in_order(std::vector<T> ascending) {
  const Column column(Buffer<T>(ascending.data(), std::ssize(ascending)));
  for (std::int64_t i = 1; i < column.size(); ++i) {
    EXPECT_TRUE(column[i - 1] < column[i]) << sizeof(T) << " bytes, item " << i;
  }
}

template <class T>
void expect_ordinals_of_signed_type() {
  using Limits = std::numeric_limits<T>;
  expect_ordinals_in_order<T>({Limits::lowest(), -100, -1, 0, 1, 100, Limits::max()});
  for (const std::int64_t number : {-70'000L, -129L, -1L, 0L, 127L, 300L, (1L << 32) + 512}) {
    T item = static_cast<T>(number);
    const Column column(Buffer<T>(&item, 1));
    EXPECT_TRUE(column[0] == column.ordinal_of(number)) << sizeof(T) << " bytes, " << number;
    EXPECT_EQ(static_cast<std::int64_t>(column.number(0)), static_cast<std::int64_t>(item));
    EXPECT_EQ(column.to_value(column[0]).real(), static_cast<double>(item));
  }
}

TEST(PrimitivesColumn, OrdinalsSortAsTheItemsOfEachType) {
  expect_ordinals_of_signed_type<std::int8_t>();
  expect_ordinals_of_signed_type<std::int16_t>();
  expect_ordinals_of_signed_type<std::int32_t>();
  expect_ordinals_of_signed_type<std::int64_t>();
  expect_ordinals_of_signed_type<__int128_t>();
  expect_ordinals_of_signed_type<float>();
  expect_ordinals_of_signed_type<double>();
  expect_ordinals_in_order<std::uint8_t>({0, 127, 128, 255});
  expect_ordinals_in_order<std::uint64_t>({0, 1UL << 62, 1UL << 63, ~0UL});
  expect_ordinals_in_order<float>({-1.5F, -1e-40F, 0, 1e-40F, 0.5F});
  expect_ordinals_in_order<Record>({Record(0), Record(1), Record(31'999)});
}

TEST(PrimitivesColumn, BothZerosAreOneItem) {
  std::array zeros{-0.0F, 0.0F};
  const Column column(Buffer<float>(zeros.data(), 2));
  EXPECT_TRUE(column[0] == column[1]);
}

TEST(PrimitivesColumn, EveryWordOfARecordCounts) {
  std::array records{Record(5), Record(5)};
  const Column column(Buffer<Record>(records.data(), 2));
  EXPECT_TRUE(column[0] == column[1]);
  for (std::int32_t& word : records[1].words) {
    ++word;
    EXPECT_TRUE(column[0] != column[1]);
    --word;
  }
}

class References : public HostAndGpuTest {};

TEST_P(References, SumsAreTheStandardLibrarys) {
  for (const int n : sizes) {
    const Items a = random_items(n, 50, 1);
    const Items b = random_items(n, 50, 2);
    const std::vector<float> reals(a.begin(), a.end());
    const auto cube = [](int item) { return item * item * item; };
    EXPECT_EQ(reference::sum_of_products(place(), uploaded(reals)),
              std::reduce(a.begin(), a.end()));
    EXPECT_EQ(reference::sum_of_products(place(), uploaded(a), uploaded(b)),
              std::inner_product(a.begin(), a.end(), b.begin(), 0));
    EXPECT_EQ(reference::sum_of_products(place(), uploaded(a), uploaded(a), uploaded(a)),
              std::transform_reduce(a.begin(), a.end(), 0, std::plus{}, cube));
  }
}

TEST_P(References, SearchesAreTheStandardLibrarys) {
  for (const int n : sizes) {
    const Items items = random_items(n, 200);
    const Column column = uploaded(items);
    EXPECT_EQ(reference::first_smallest(place(), column),
              std::ranges::min_element(items) - items.begin());
    for (const int wanted : {items.front(), items.back(), -7, 201}) {
      EXPECT_EQ(reference::first_equal(place(), column, wanted),
                std::ranges::find(items, wanted) - items.begin());
    }
    Items other = items;
    for (const int changed : {n - 1, n / 2, 0, 0}) {
      EXPECT_EQ(reference::first_difference(place(), column, uploaded(other)),
                std::ranges::mismatch(items, other).in1 - items.begin());
      ++other[changed];
    }
  }
}

TEST_P(References, SelectionsAreTheStandardLibrarys) {
  for (const int n : sizes) {
    const Items items = random_items(n, 2);
    const Column column = uploaded(items);
    for (const int threshold : {-2, 1, 3}) {
      Positions below;
      Positions rest;
      std::ranges::partition_copy(all_positions(n), std::back_inserter(below),
                                  std::back_inserter(rest),
                                  [&](std::int64_t i) { return items[i] < threshold; });
      EXPECT_EQ(downloaded(reference::below(place(), column, threshold).buffer()), below);
      EXPECT_EQ(downloaded(reference::not_below(place(), column, threshold).buffer()), rest);
    }
    Positions heads = all_positions(n);
    const auto are_equal = [&](std::int64_t i, std::int64_t j) { return items[i] == items[j]; };
    heads.erase(std::unique(heads.begin(), heads.end(), are_equal), heads.end());
    EXPECT_EQ(downloaded(reference::run_heads(place(), column).buffer()), heads);
  }
}

// Positions are combined in place of their keys, which shows which of equal keys is taken.
Positions standard_combination(const Items& keys, int split, Combination combination) {
  const Positions all = all_positions(keys.size());
  const auto middle = all.begin() + split;
  const auto less = [&](std::int64_t i, std::int64_t j) { return keys[i] < keys[j]; };
  Positions picks;
  const auto out = std::back_inserter(picks);
  switch (combination) {
    case Combination::merge:
      std::merge(all.begin(), middle, middle, all.end(), out, less);
      break;
    case Combination::set_union:
      std::set_union(all.begin(), middle, middle, all.end(), out, less);
      break;
    case Combination::intersection:
      std::set_intersection(all.begin(), middle, middle, all.end(), out, less);
      break;
    case Combination::difference:
      std::set_difference(all.begin(), middle, middle, all.end(), out, less);
      break;
    case Combination::symmetric_difference:
      std::set_symmetric_difference(all.begin(), middle, middle, all.end(), out, less);
      break;
  }
  return picks;
}

TEST_P(References, CombinationsAreTheStandardLibrarys) {
  using enum Combination;
  for (const int n : {1, 7, 1025, 2500}) {
    for (const int max_magnitude : {0, 3, n}) {
      for (const int split : {0, n / 4, n / 2, n}) {
        Items keys = random_items(n, max_magnitude);
        std::sort(keys.begin(), keys.begin() + split);
        std::sort(keys.begin() + split, keys.end());
        const Column column = uploaded(keys);
        for (const auto how : {merge, set_union, intersection, difference, symmetric_difference}) {
          EXPECT_EQ(downloaded(reference::combined(place(), column, split, how).buffer()),
                    standard_combination(keys, split, how))
              << n << " keys up to " << max_magnitude << ", split at " << split;
        }
      }
    }
  }
}

GPUBENCH_ON_HOST_AND_GPU(References);

}  // namespace
}  // namespace gpubench::primitives::suite
