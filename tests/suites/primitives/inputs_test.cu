// The generated data is what its label says.
#include <cmath>
#include <map>
#include <set>

#include <gpubench/parallel.hpp>

#include "suites/primitives/inputs.hpp"
#include "tests/suites/primitives/host_and_gpu.hpp"

namespace gpubench::primitives::suite {
namespace {

constexpr RandomBits bits{7};

class Inputs : public HostAndGpuTest {
 protected:
  template <class T>
  static std::vector<T> generated(std::int64_t n, auto generator) {
    const Temporary<T> items(place(), n);
    fill(place(), items.buffer(), generator);
    return downloaded(items.buffer());
  }

  // Of whole bytes, so that bits which depend on each other would show.
  template <class T>
  static void expect_entropy_in_each_byte(double entropy) {
    constexpr int n = 1 << 15;
    const std::vector<T> keys = generated<T>(n, Keys<T>(bits, entropy));
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(keys.data());
    // A float's top byte has one bit that is always 0.
    const std::size_t short_byte = std::is_floating_point_v<T> ? sizeof(T) - 1 : sizeof(T);
    for (std::size_t byte = 0; byte < sizeof(T); ++byte) {
      std::array<double, 256> shares{};
      for (int i = 0; i < n; ++i) {
        shares[bytes[i * sizeof(T) + byte]] += 1.0 / n;
      }
      double measured = 0;
      for (const double share : shares) {
        measured -= share > 0 ? share * std::log2(share) : 0;
      }
      EXPECT_NEAR(measured / (byte == short_byte ? 7 : 8), entropy, 0.006)
          << type_name<T> << ", byte " << byte;
    }
  }

  // How often each length occurs, but for the last run, which n cuts short.
  template <class T>
  static std::map<std::int64_t, int> run_lengths(std::int64_t n, std::int64_t longest) {
    const std::vector<T> keys = generated<T>(n, Runs{bits, longest});
    std::map<std::int64_t, int> counts;
    for (std::int64_t head = 0, i = 1; i < n; ++i) {
      if (keys[i] != keys[head]) {
        ++counts[i - std::exchange(head, i)];
      }
    }
    return counts;
  }
};

TEST_P(Inputs, KeysHaveTheirEntropy) {
  for (const double entropy : entropies) {
    expect_entropy_in_each_byte<std::int8_t>(entropy);
    expect_entropy_in_each_byte<std::int32_t>(entropy);
    expect_entropy_in_each_byte<__int128_t>(entropy);
    expect_entropy_in_each_byte<float>(entropy);
  }
}

TEST_P(Inputs, WideKeysDoNotRepeatTheirHalvesOrTheirNeighbours) {
  std::set<std::uint64_t> halves;
  for (const __int128_t key : generated<__int128_t>(1000, Keys<__int128_t>(bits, 0.811))) {
    halves.insert({static_cast<std::uint64_t>(key), static_cast<std::uint64_t>(key >> 64)});
  }
  EXPECT_EQ(halves.size(), 2000);
}

TEST_P(Inputs, FloatKeysAreNumbersOfBothSigns) {
  const std::vector<float> keys = generated<float>(100'000, Keys<float>(bits, 1));
  EXPECT_TRUE(std::ranges::all_of(keys, [](float key) { return std::isfinite(key); }));
  EXPECT_NEAR(std::ranges::count_if(keys, [](float key) { return key < 0; }), 50'000, 1000);
}

TEST_P(Inputs, RunLengthsAreUniformUpToTheLongest) {
  constexpr int n = 200'000;
  for (const int longest : {1, 4, 8, 13}) {
    const auto counts = run_lengths<std::int32_t>(n, longest);
    ASSERT_EQ(counts.size(), longest);
    EXPECT_EQ(counts.rbegin()->first, longest);
    const double each = n / ((longest + 1) / 2.0) / longest;
    for (const auto& [length, count] : counts) {
      EXPECT_NEAR(count, each, 0.08 * each) << length << " of " << longest;
    }
    EXPECT_EQ(run_lengths<std::int8_t>(n, longest), counts) << "keys that wrap must not join runs";
  }
}

TEST(PrimitivesInputs, RunsStayApartWhereFloatsRound) {
  const Runs runs{bits, 1};
  for (const std::int64_t i : {(1L << 24) - 1, 1L << 24, 1L << 28, 1L << 33}) {
    EXPECT_NE(static_cast<float>(runs(i)), static_cast<float>(runs(i + 1))) << i;
  }
}

TEST_P(Inputs, WholeNumbersCoverTheirRangeEvenly) {
  std::map<int, int> counts;
  for (const int term : generated<std::int32_t>(310'000, terms(bits))) {
    ++counts[term];
  }
  EXPECT_EQ(counts.size(), 31);
  for (int term = -15; term <= 15; ++term) {
    EXPECT_NEAR(counts[term], 10'000, 500) << term;
  }
}

TEST_P(Inputs, AscendingValuesUseTheirTypeWithoutWrapping) {
  for (const std::int64_t n : {128, 129, 1000, 1 << 16}) {
    const auto values = generated<std::int8_t>(n, ascending<std::int8_t>(n));
    EXPECT_TRUE(std::ranges::is_sorted(values)) << n;
    EXPECT_GE(values.back(), 64) << n;
  }
}

GPUBENCH_ON_HOST_AND_GPU(Inputs);

}  // namespace
}  // namespace gpubench::primitives::suite
