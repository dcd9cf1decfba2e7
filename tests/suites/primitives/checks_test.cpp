// Each check passes the right answer, and catches the mistakes that its algorithm invites.
// run/planted_errors_test.cpp spoils single items of every benchmark's outputs.
#include "suites/primitives/checks.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "tests/suites/primitives/host_and_gpu.hpp"

namespace gpubench::primitives::suite {
namespace {

using Items = std::vector<std::int32_t>;

constexpr int poison = -99;

class Checking : public HostAndGpuTest {
 protected:
  Column of(const Items& items) { return uploaded(items); }
  static bool passes(const Check& check) { return check.evaluate(place()).wrong == 0; }
};

TEST_P(Checking, TheFirstOfSeveralMismatchesIsNamed) {
  std::vector<float> items(5000, 42);
  EXPECT_TRUE(passes(holds("items", uploaded(items), 42)));
  items[4999] = 0;
  items[1234] = -2.5;
  const Findings found = holds("items", uploaded(items), 42).evaluate(place());
  EXPECT_EQ(found.checked, 5000);
  EXPECT_EQ(found.wrong, 2);
  EXPECT_EQ(found.worst_index, 1234);
  EXPECT_EQ(found.got.real(), -2.5);
  EXPECT_EQ(found.expected.real(), 42);
}

TEST_P(Checking, Copies) {
  EXPECT_TRUE(passes(holds_copy(of({1, 2, 3}), of({1, 2, 3}))));
  EXPECT_FALSE(passes(holds_copy(of({1, 3, 2}), of({1, 2, 3}))));
}

TEST_P(Checking, Searches) {
  EXPECT_TRUE(passes(holds_first_equal(of({1}), of({4, 7, 7}), 7)));
  EXPECT_FALSE(passes(holds_first_equal(of({2}), of({4, 7, 7}), 7))) << "a later match";
  EXPECT_FALSE(passes(holds_first_equal(of({3}), of({4, 7, 7}), 7))) << "no match";
  EXPECT_TRUE(passes(holds_equality(of({0}), of({1, 2}), of({1, 3}))));
  EXPECT_FALSE(passes(holds_equality(of({1}), of({1, 2}), of({1, 3}))));
  EXPECT_FALSE(passes(holds_equality(of({0}), of({1, 2}), of({1, 2}))));
}

TEST_P(Checking, Selections) {
  const Column in = of({3, 9, 1, 8});
  const Picks picks = reference::below(place(), in, 5);
  const auto accepts = [&](const Items& out) {
    return passes(holds_picks("", of(out), in, picks));
  };
  EXPECT_TRUE(accepts({3, 1, poison, poison}));
  EXPECT_FALSE(accepts({1, 3, poison, poison})) << "out of order";
  EXPECT_FALSE(accepts({3, poison, poison, poison})) << "one too few";
  EXPECT_FALSE(accepts({3, 1, 8, poison})) << "written beyond the end";
}

TEST_P(Checking, SumsOfRuns) {
  const Column values = of({1, 2, 4, 8, 16});
  const Picks heads = reference::run_heads(place(), of({5, 5, 6, 5, 5}));
  const auto accepts = [&](const Items& out) {
    return passes(holds_run_sums(of(out), values, heads));
  };
  EXPECT_TRUE(accepts({3, 4, 24, poison, poison}));
  EXPECT_FALSE(accepts({3, 4, 8, poison, poison})) << "the last run cut short";
  EXPECT_FALSE(accepts({3, 7, 31, poison, poison})) << "sums carried over";
}

TEST_P(Checking, Scans) {
  Items in(3000);
  std::mt19937 random(1);
  std::ranges::generate(in, [&] { return std::uniform_int_distribution(-500, 500)(random); });
  const auto larger = [](int a, int b) { return std::max(a, b); };
  std::vector<Items> outs(4, in);
  std::inclusive_scan(in.begin(), in.end(), outs[0].begin());
  std::inclusive_scan(in.begin(), in.end(), outs[1].begin(), larger);
  std::exclusive_scan(in.begin(), in.end(), outs[2].begin(), 3);
  std::exclusive_scan(in.begin(), in.end(), outs[3].begin(), 3, larger);
  const std::array<Scan, 4> scans{
      {{Operator::sum}, {Operator::max}, {Operator::sum, 3}, {Operator::max, 3}}};
  for (std::size_t s = 0; s < scans.size(); ++s) {
    for (std::size_t o = 0; o < outs.size(); ++o) {
      EXPECT_EQ(passes(is_scan(of(outs[o]), of(in), scans[s])), s == o) << s << " on " << o;
    }
  }
  EXPECT_FALSE(passes(is_scan(of(outs[2]), of(in), {Operator::sum, 0}))) << "another start";
  std::inclusive_scan(in.begin() + 2048, in.end(), outs[0].begin() + 2048);
  EXPECT_FALSE(passes(is_scan(of(outs[0]), of(in), {}))) << "a tile without its prefix";
}

TEST_P(Checking, ScansByKey) {
  const Column keys = of({5, 5, 6, 6});
  const Column in = of({1, 2, 4, 8});
  EXPECT_TRUE(passes(is_scan(of({1, 3, 4, 12}), in, {.keys = keys})));
  EXPECT_FALSE(passes(is_scan(of({1, 3, 7, 15}), in, {.keys = keys})));
  EXPECT_TRUE(passes(is_scan(of({3, 4, 3, 7}), in, {.initial = 3, .keys = keys})));
  EXPECT_FALSE(passes(is_scan(of({3, 4, 0, 4}), in, {.initial = 3, .keys = keys})));
}

TEST_P(Checking, Sorts) {
  EXPECT_TRUE(passes(is_ascending(of({-2, 0, 0, 7}))));
  EXPECT_FALSE(passes(is_ascending(of({0, 0, 7, -2})))) << "sorted as unsigned";

  const Pairs in{of({4, 1, 4, 2}), of({0, 1, 2, 3})};
  const Column keys = of({1, 2, 4, 4});
  EXPECT_TRUE(passes(is_permutation({keys}, {in.keys})));
  EXPECT_FALSE(passes(is_permutation({of({1, 2, 2, 4})}, {in.keys}))) << "other counts";
  EXPECT_FALSE(passes(is_permutation({of({1, 3, 3, 4})}, {in.keys}))) << "the same sum";
  EXPECT_TRUE(passes(is_permutation({keys, of({1, 3, 0, 2})}, in)));
  EXPECT_FALSE(passes(is_permutation({keys, of({3, 1, 0, 2})}, in)))
      << "values that lost their keys";

  EXPECT_TRUE(passes(ascends_within_keys(of({1, 3, 0, 2}), keys)));
  EXPECT_FALSE(passes(ascends_within_keys(of({1, 3, 2, 0}), keys))) << "unstable";
}

TEST_P(Checking, Shuffles) {
  Items items(1000);
  std::iota(items.begin(), items.end(), 0);
  EXPECT_FALSE(passes(is_shuffled(of(items))));
  std::ranges::rotate(items, items.begin() + 300);
  EXPECT_FALSE(passes(is_shuffled(of(items)))) << "only rotated";
  std::shuffle(items.begin(), items.begin() + 900, std::mt19937(1));
  EXPECT_FALSE(passes(is_shuffled(of(items)))) << "the end left alone";
  std::ranges::shuffle(items, std::mt19937(1));
  EXPECT_TRUE(passes(is_shuffled(of(items))));
}

TEST_P(Checking, Bounds) {
  const Items sorted{-4, 0, 0, 0, 3, 9, 9};
  const Items needles{-5, -4, 0, 1, 9, 10};
  Items lower;
  Items upper;
  Items present;
  for (const int needle : needles) {
    const auto [first, last] = std::ranges::equal_range(sorted, needle);
    lower.push_back(static_cast<int>(first - sorted.begin()));
    upper.push_back(static_cast<int>(last - sorted.begin()));
    present.push_back(first == last ? 0 : 1);
  }
  EXPECT_TRUE(passes(holds_bounds(Bound::lower, of(lower), of(sorted), of(needles))));
  EXPECT_FALSE(passes(holds_bounds(Bound::lower, of(upper), of(sorted), of(needles))));
  EXPECT_TRUE(passes(holds_bounds(Bound::upper, of(upper), of(sorted), of(needles))));
  EXPECT_FALSE(passes(holds_bounds(Bound::upper, of(lower), of(sorted), of(needles))));
  EXPECT_TRUE(passes(holds_presence(of(present), of(sorted), of(needles))));
  present.back() = 1;
  EXPECT_FALSE(passes(holds_presence(of(present), of(sorted), of(needles))));
}

GPUBENCH_ON_HOST_AND_GPU(Checking);

}  // namespace
}  // namespace gpubench::primitives::suite
