// The tests whose names begin with Small are quick enough for compute-sanitizer.
#include <limits>
#include <optional>
#include <string>

#include "kernels/primitives/bucket_shuffle.hpp"
#include "tests/kernels/primitives/checker.hpp"

namespace gpubench::primitives::test {
namespace {

// In runs of 1 to `longest_run` equal keys, each 1 to `spread` above the last.
template <class T>
std::vector<T> ascending_keys(std::int64_t n, std::uint64_t longest_run, Random& random,
                              std::uint64_t spread = 3) {
  std::vector<T> keys;
  for (std::int64_t key = -50; std::ssize(keys) < n;) {
    key += static_cast<std::int64_t>(1 + random.bits() % spread);
    keys.resize(std::min<std::size_t>(keys.size() + 1 + random.bits() % longest_run, n),
                static_cast<T>(key));
  }
  return keys;
}

// The values of a range count up from `first_value`.
template <class T>
class TestedRange {
 public:
  TestedRange(const std::vector<T>& keys, int offset, int first_value)
      : keys_(keys.size(), offset), values_(keys.size(), 3 * offset) {
    std::vector<T> values(keys.size());
    std::iota(values.begin(), values.end(), static_cast<T>(first_value));
    std::ranges::transform(keys, values, std::back_inserter(pairs_),
                           [](T key, T value) { return std::pair(key, value); });
    keys_.upload(keys);
    values_.upload(values);
  }

  SortedRange<T> on_gpu() const { return {keys_.data(), std::ssize(pairs_), values_.data()}; }
  const std::vector<std::pair<T, T>>& pairs() const { return pairs_; }

 private:
  Guarded<T> keys_;
  Guarded<T> values_;
  std::vector<std::pair<T, T>> pairs_;
};

// No operation means a merge.
template <class Pairs>
Pairs combined_on_host(std::optional<SetOperation> operation, const Pairs& a, const Pairs& b) {
  Pairs out;
  const auto apply = [&](const auto& algorithm) {
    const auto key = [](const auto& pair) { return pair.first; };
    algorithm(a, b, std::back_inserter(out), {}, key, key);
  };
  if (!operation) {
    apply(std::ranges::merge);
  } else if (operation == SetOperation::set_union) {
    apply(std::ranges::set_union);
  } else if (operation == SetOperation::intersection) {
    apply(std::ranges::set_intersection);
  } else if (operation == SetOperation::difference) {
    apply(std::ranges::set_difference);
  } else {
    apply(std::ranges::set_symmetric_difference);
  }
  return out;
}

template <class T>
void check_combination(std::optional<SetOperation> operation, const TestedRange<T>& a,
                       const TestedRange<T>& b, bool has_values, int offset) {
  SCOPED_TRACE("operation " + (operation ? std::to_string(static_cast<int>(*operation)) : "merge"));
  std::vector<T> keys;
  std::vector<T> values;
  for (const auto& [key, value] : combined_on_host(operation, a.pairs(), b.pairs())) {
    keys.push_back(key);
    values.push_back(value);
  }
  const Guarded<T> out(keys.size(), offset);
  const Guarded<T> out_values(keys.size(), 2 * offset);
  const Guarded<std::int64_t> count(1);
  const PoisonedWorkspace workspace(merge_workspace_bytes<T>(a.on_gpu().count + b.on_gpu().count));
  if (operation && has_values) {
    set_operation_by_key(*operation, a.on_gpu(), b.on_gpu(), out.data(), out_values.data(),
                         count.data(), workspace, nullptr);
  } else if (operation) {
    set_operation(*operation, a.on_gpu(), b.on_gpu(), out.data(), count.data(), workspace, nullptr);
  } else if (has_values) {
    merge_by_key(a.on_gpu(), b.on_gpu(), out.data(), out_values.data(), workspace, nullptr);
  } else {
    merge(a.on_gpu(), b.on_gpu(), out.data(), workspace, nullptr);
  }
  expect_same("keys", out.contents(), keys);
  if (has_values) {
    expect_same("values", out_values.contents(), values);
  }
  if (operation) {
    EXPECT_EQ(count.contents().front(), std::ssize(keys));
  }
}

template <class T>
void check_combinations(const std::vector<T>& a_keys, const std::vector<T>& b_keys,
                        bool has_values = true, int offset = 0) {
  SCOPED_TRACE(std::to_string(a_keys.size()) + " and " + std::to_string(b_keys.size()) + " keys");
  const TestedRange<T> a(a_keys, offset, 0);
  const TestedRange<T> b(b_keys, 2 * offset, -8'000'000);
  check_combination({}, a, b, has_values, offset);
  for (const SetOperation operation :
       {SetOperation::set_union, SetOperation::intersection, SetOperation::difference,
        SetOperation::symmetric_difference}) {
    check_combination(operation, a, b, has_values, offset);
  }
}

// The needles are some of the keys, their neighbours, and the extremes.
template <class T>
void check_bounds(const std::vector<T>& keys, std::int64_t needle_count, int offset = 0) {
  SCOPED_TRACE(std::to_string(keys.size()) + " keys, " + std::to_string(needle_count) + " needles");
  using Limits = std::numeric_limits<T>;
  std::vector<T> needles{Limits::lowest(),
                         Limits::has_infinity ? Limits::infinity() : Limits::max()};
  Random random;
  for (std::size_t i = 0; !keys.empty() && std::ssize(needles) < needle_count; ++i) {
    const std::size_t near_an_end = i % 2 == 0 ? i / 2 : keys.size() - 1 - i / 2;
    const T key = keys[(i < 300 ? near_an_end : random.bits()) % keys.size()];
    needles.push_back(wrapping_sum(key, static_cast<T>(static_cast<int>(random.bits() % 3) - 1)));
  }
  std::vector<std::int64_t> lower;
  std::vector<std::int64_t> upper;
  std::vector<std::uint8_t> presence;
  for (const T needle : needles) {
    const auto [first, last] = std::equal_range(keys.begin(), keys.end(), needle);
    lower.push_back(first - keys.begin());
    upper.push_back(last - keys.begin());
    presence.push_back(first == last ? 0 : 1);
  }

  const Guarded<T> sorted(keys.size(), offset);
  const Guarded<T> sought(needles.size(), offset);
  sorted.upload(keys);
  sought.upload(needles);
  const auto check = [&]<class Out>(const char* name, auto search,
                                    const std::vector<Out>& expected) {
    const Guarded<Out> out(needles.size(), offset);
    search({sorted.data(), std::ssize(keys)}, sought.data(), std::ssize(needles), out.data(),
           PoisonedWorkspace(search_workspace_bytes<T>(std::ssize(keys))), nullptr);
    expect_same(name, out.contents(), expected);
  };
  check("lower_bound", lower_bound<T>, lower);
  check("upper_bound", upper_bound<T>, upper);
  check("binary_search", binary_search<T>, presence);
}

template <class T>
class GpuSortedRanges : public GpuTest {};
TYPED_TEST_SUITE(GpuSortedRanges, WideTypes, );

TYPED_TEST(GpuSortedRanges, SmallCombinationsOfAnyLengths) {
  Random random;
  for (const auto& [a, b] : {std::pair{0, 0}, {0, 5}, {1, 0}, {900, 891}, {3, 4000}, {4000, 60}}) {
    check_combinations(ascending_keys<TypeParam>(a, 2, random),
                       ascending_keys<TypeParam>(b, 2, random), a % 2 == 0, 1);
  }
}

// Runs that span threads and tiles, and that are longer in the one range or in the other.
TYPED_TEST(GpuSortedRanges, SmallCombinationsMatchEachCopyOnce) {
  Random random;
  for (const std::uint64_t longest_run : {1, 5, 40, 3000}) {
    check_combinations(ascending_keys<TypeParam>(4001, longest_run, random, 1),
                       ascending_keys<TypeParam>(4000, longest_run, random, 1));
  }
}

TYPED_TEST(GpuSortedRanges, CombinationsInEverySizeOfTile) {
  Random random;
  for (const std::int64_t n : {600'000, 1'100'000, 3'000'000}) {
    check_combinations(ascending_keys<TypeParam>(n / 3, n / 100'000, random),
                       ascending_keys<TypeParam>(n * 2 / 3, n / 100'000, random), true, 1);
  }
}

TYPED_TEST(GpuSortedRanges, SmallSearchesWithoutAnIndex) {
  Random random;
  for (const std::int64_t n : {0, 1, 1023, 1024, 5001}) {
    check_bounds(ascending_keys<TypeParam>(n, 3, random), 700, 1);
  }
  check_bounds(ascending_keys<TypeParam>(300'000, 3, random), 20);
}

// Uneven keys mislead the guess of a node, and the highest key equals the index's padding.
TYPED_TEST(GpuSortedRanges, SmallSearchesWithAnIndex) {
  using Limits = std::numeric_limits<TypeParam>;
  Random random;
  check_bounds(ascending_keys<TypeParam>(1 << 18, 1, random), 3001);
  std::vector<TypeParam> uneven = ascending_keys<TypeParam>(140'001, 100, random, 500);
  std::fill_n(uneven.begin(), 200, Limits::lowest());
  std::fill_n(uneven.rbegin(), 200, Limits::has_infinity ? Limits::infinity() : Limits::max());
  check_bounds(uneven, 2000, 5);
}

TYPED_TEST(GpuSortedRanges, SearchesThroughManyLevels) {
  Random random;
  const auto keys = ascending_keys<TypeParam>(20'000'003, 4, random);
  check_bounds(keys, 100'000, 3);
  check_bounds(keys, 5'000'000);
}

class GpuSortedRangesOfOneType : public GpuTest {};

TEST_F(GpuSortedRangesOfOneType, LargestTiles) {
  Random random;
  const TestedRange<std::int32_t> a(ascending_keys<std::int32_t>(800'000, 3, random), 1, 0);
  const TestedRange<std::int32_t> b(ascending_keys<std::int32_t>(800'000, 3, random), 2, 1 << 24);
  check_combination(SetOperation::set_union, a, b, true, 3);
}

TEST_F(GpuSortedRangesOfOneType, SearchesThroughTwoLevels) {
  Random random;
  check_bounds(ascending_keys<std::int64_t>(300'000, 2, random), 2000, 3);
}

// Each call reads what the one before it wrote, and all share a workspace.
TEST_F(GpuSortedRangesOfOneType, GraphsReplay) {
  constexpr std::int64_t n = 300'000;
  const Guarded<std::int32_t> keys(n);
  const Guarded<std::int32_t> common(n);
  const Guarded<std::int64_t> count(1);
  const Guarded<std::int64_t> bounds(n);
  const PoisonedWorkspace workspace(sort_workspace_bytes<std::int32_t>(n) +
                                    shuffle_workspace_bytes<std::int32_t>(n));
  const SortedRange<std::int32_t> sorted{keys.data(), n};
  const auto queue = [&](Stream stream) {
    shuffle(keys.data(), keys.data(), n, 1, workspace, stream);
    auto* const bits = reinterpret_cast<std::uint32_t*>(keys.data());
    bucket_shuffle(bits, bits, n, {2}, workspace, stream);
    sort(keys.data(), keys.data(), n, workspace, stream);
    set_operation(SetOperation::intersection, sorted, sorted, common.data(), count.data(),
                  workspace, stream);
    lower_bound(sorted, common.data(), n, bounds.data(), workspace, stream);
  };
  std::vector<std::int64_t> positions(n);
  std::iota(positions.begin(), positions.end(), 0);
  Random random;
  with_graph(queue, [&](const auto& replay) {
    const auto distinct = ascending_keys<std::int32_t>(n, 1, random, 5000);
    keys.upload(distinct);
    bounds.fill_bytes();
    replay();
    expect_same("keys", common.contents(), distinct);
    expect_same("count", count.contents(), {n});
    expect_same("bounds", bounds.contents(), positions);
  });
}

TEST_F(GpuSortedRangesOfOneType, SmallRangesMatchZerosOfBothSigns) {
  check_combinations<float>({-1, -0.0F, 0, 0, 2}, {0, -0.0F, 2, 2});
  check_bounds<float>({-1, -0.0F, 0, -0.0F, 1}, 40);
}

}  // namespace
}  // namespace gpubench::primitives::test
