// Runs each primitive on one input, and compares its results with the standard library's.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <numeric>
#include <type_traits>
#include <vector>

#include "kernels/primitives/primitives.hpp"
#include "tests/kernels/guarded.hpp"

namespace gpubench::primitives::test {

class Random {
 public:
  std::uint64_t bits() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return state_ ^ state_ >> 32;
  }

  // Integers take any value. Floats are multiples of a half around 0, so that their sums are exact
  // in any order.
  template <class T>
  T item() {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(bits());
    } else {
      return static_cast<T>(static_cast<int>(bits() % 255) - 127) / 2;
    }
  }

  template <class T>
  std::vector<T> items(std::int64_t n, std::uint64_t longest_run = 1) {
    std::vector<T> all;
    while (std::ssize(all) < n) {
      all.resize(std::min<std::size_t>(all.size() + 1 + bits() % longest_run, n), item<T>());
    }
    return all;
  }

 private:
  std::uint64_t state_ = 1;
};

// It starts as poison, since a workspace may hold anything. Its guards are checked at its end.
class PoisonedWorkspace {
 public:
  explicit PoisonedWorkspace(std::size_t bytes) : memory_(bytes), bytes_(bytes) {}
  ~PoisonedWorkspace() { memory_.expect_guards_intact(); }  // NOLINT(bugprone-exception-escape)

  operator Workspace() const { return {memory_.data(), bytes_}; }

 private:
  Guarded<unsigned char> memory_;
  std::size_t bytes_;
};

inline bool has_free_bytes(std::size_t wanted) {
  std::size_t free_bytes = 0;
  std::size_t all_bytes = 0;
  return GPUBENCH_API(MemGetInfo)(&free_bytes, &all_bytes) == GPUBENCH_API(Success) &&
         free_bytes >= wanted;
}

// Captures queue(stream) in a graph, and then calls use(replay) three times. replay() launches it.
void with_graph(const auto& queue, const auto& use) {
  Stream stream = nullptr;
  GPUBENCH_API(Graph_t) graph = nullptr;
  GPUBENCH_API(GraphExec_t) prepared = nullptr;
  gpu::check(GPUBENCH_API(StreamCreate)(&stream), "creating a stream");
  gpu::check(GPUBENCH_API(StreamBeginCapture)(stream, GPUBENCH_API(StreamCaptureModeGlobal)),
             "beginning a capture");
  queue(stream);
  gpu::check(GPUBENCH_API(StreamEndCapture)(stream, &graph), "ending a capture");
  gpu::check(GPUBENCH_API(GraphInstantiateWithFlags)(&prepared, graph, 0), "preparing a graph");
  for (int round = 0; round < 3; ++round) {
    use([&] { gpu::check(GPUBENCH_API(GraphLaunch)(prepared, stream), "launching a graph"); });
  }
  gpu::check(GPUBENCH_API(GraphExecDestroy)(prepared), "destroying a graph");
  gpu::check(GPUBENCH_API(GraphDestroy)(graph), "destroying a graph");
  gpu::check(GPUBENCH_API(StreamDestroy)(stream), "destroying a stream");
}

using WideTypes = testing::Types<std::int32_t, std::int64_t, float>;

class ZeroedScratch : public Guarded<unsigned char> {
 public:
  explicit ZeroedScratch(std::int64_t n, std::size_t (*bytes_for)(std::int64_t) = scratch_bytes)
      : Guarded(bytes_for(n)) {
    fill_bytes(0);
  }
};

// Bit for bit, so that the sign of a zero counts and a NaN can match.
template <class T>
void expect_same(const char* what, const std::vector<T>& actual, const std::vector<T>& expected) {
  const auto same = [](const T& a, const T& b) {
    using Bytes = const unsigned char*;
    return std::memcmp(reinterpret_cast<Bytes>(&a), reinterpret_cast<Bytes>(&b), sizeof(T)) == 0;
  };
  const auto [is, should] =
      std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end(), same);
  if (is != actual.end() && should != expected.end()) {
    ADD_FAILURE() << what << ": item " << is - actual.begin() << " is " << +*is << ", not "
                  << +*should;
  }
  EXPECT_EQ(actual.size(), expected.size()) << what;
}

template <class T>
T wrapping_sum(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
  } else {
    return a + b;
  }
}

// In items, from an aligned address.
struct Offsets {
  int in = 0;
  int second_in = 0;
  int out = 0;
  int second_out = 0;
};

// Each output has room for the expected items alone, so that one more would spoil a guard.
template <class T>
class Checker {
 public:
  Checker(const std::vector<T>& items, const ZeroedScratch& scratch, Offsets offsets = {})
      : items_(items),
        n_(std::ssize(items)),
        offsets_(offsets),
        scratch_(scratch.data()),
        in_(items.size(), offsets.in),
        second_in_(items.size(), offsets.second_in),
        number_(1) {
    in_.upload(items);
  }

  void check_fill(T value) const {
    const Guarded<T> out(n_, offsets_.out);
    fill(out.data(), n_, value, nullptr);
    expect_same("fill", out.contents(), std::vector<T>(n_, value));
  }

  void check_reduce() const {
    const Guarded<T> sum(1, offsets_.out);
    reduce(in_.data(), n_, sum.data(), scratch_, nullptr);
    expect_same("reduce", sum.contents(),
                {std::accumulate(items_.begin(), items_.end(), T{}, wrapping_sum<T>)});
  }

  void check_min_element() const {
    min_element(in_.data(), n_, number_.data(), scratch_, nullptr);
    expect_number("min_element", std::min_element(items_.begin(), items_.end()) - items_.begin());
  }

  void check_find(T value) const {
    find(in_.data(), n_, value, number_.data(), scratch_, nullptr);
    expect_number("find", std::find(items_.begin(), items_.end(), value) - items_.begin());
  }

  void check_equal(const std::vector<T>& others) const {
    second_in_.upload(others);
    equal(in_.data(), second_in_.data(), n_, number_.data(), scratch_, nullptr);
    expect_number("equal", items_ == others ? 1 : 0);
  }

  void check_scans(Operator op, T initial) const {
    const auto combine = [op](T a, T b) {
      return op == Operator::sum ? wrapping_sum(a, b) : std::max(a, b);
    };
    const Guarded<T> out(n_, offsets_.out);
    std::vector<T> expected(n_);
    inclusive_scan(in_.data(), out.data(), n_, op, scratch_, nullptr);
    std::inclusive_scan(items_.begin(), items_.end(), expected.begin(), combine);
    expect_same("inclusive_scan", out.contents(), expected);
    out.fill_bytes();
    exclusive_scan(in_.data(), out.data(), n_, initial, op, scratch_, nullptr);
    std::exclusive_scan(items_.begin(), items_.end(), expected.begin(), initial, combine);
    expect_same("exclusive_scan", out.contents(), expected);
  }

  void check_copy_if_and_partition(T threshold) const {
    std::vector<T> below;
    std::vector<T> rest;
    std::partition_copy(items_.begin(), items_.end(), std::back_inserter(below),
                        std::back_inserter(rest), [&](T item) { return item < threshold; });
    const Guarded<T> out(below.size(), offsets_.out);
    const Guarded<T> second_out(rest.size(), offsets_.second_out);
    copy_if(in_.data(), out.data(), n_, threshold, number_.data(), scratch_, nullptr);
    expect_number("copy_if", std::ssize(below));
    expect_same("copy_if", out.contents(), below);
    out.fill_bytes();
    partition(in_.data(), out.data(), second_out.data(), n_, threshold, number_.data(), scratch_,
              nullptr);
    expect_number("partition", std::ssize(below));
    expect_same("partition, below", out.contents(), below);
    expect_same("partition, rest", second_out.contents(), rest);
  }

  void check_unique_and_reduce_by_key(const std::vector<T>& values) const {
    std::vector<T> heads;
    std::unique_copy(items_.begin(), items_.end(), std::back_inserter(heads));
    std::vector<T> sums;
    std::vector<T> head_values;
    for (std::int64_t i = 0; i < n_; ++i) {
      if (i > 0 && items_[i] == items_[i - 1]) {
        sums.back() = wrapping_sum(sums.back(), values[i]);
      } else {
        sums.push_back(values[i]);
        head_values.push_back(values[i]);
      }
    }
    const Guarded<T> out(heads.size(), offsets_.out);
    const Guarded<T> second_out(sums.size(), offsets_.second_out);
    unique(in_.data(), out.data(), n_, number_.data(), scratch_, nullptr);
    expect_number("unique", std::ssize(heads));
    expect_same("unique", out.contents(), heads);
    out.fill_bytes();
    second_in_.upload(values);
    reduce_by_key(in_.data(), second_in_.data(), out.data(), second_out.data(), n_, number_.data(),
                  scratch_, nullptr);
    expect_number("reduce_by_key", std::ssize(heads));
    expect_same("reduce_by_key, keys", out.contents(), heads);
    expect_same("reduce_by_key, sums", second_out.contents(), sums);
    if constexpr (sizeof(T) >= 4) {
      out.fill_bytes();
      second_out.fill_bytes();
      unique_by_key(in_.data(), second_in_.data(), out.data(), second_out.data(), n_,
                    number_.data(), scratch_, nullptr);
      expect_number("unique_by_key", std::ssize(heads));
      expect_same("unique_by_key, keys", out.contents(), heads);
      expect_same("unique_by_key, values", second_out.contents(), head_values);
    }
  }

  // Does nothing for the narrow types.
  void check_scans_by_key(const std::vector<T>& values, T initial) const {
    if constexpr (sizeof(T) >= 4) {
      std::vector<T> inclusive = values;
      std::vector<T> exclusive(n_, initial);
      for (std::int64_t i = 1; i < n_; ++i) {
        if (items_[i] == items_[i - 1]) {
          inclusive[i] = wrapping_sum(inclusive[i - 1], values[i]);
          exclusive[i] = wrapping_sum(exclusive[i - 1], values[i - 1]);
        }
      }
      const Guarded<T> out(n_, offsets_.out);
      second_in_.upload(values);
      inclusive_scan_by_key(in_.data(), second_in_.data(), out.data(), n_, scratch_, nullptr);
      expect_same("inclusive_scan_by_key", out.contents(), inclusive);
      out.fill_bytes();
      exclusive_scan_by_key(in_.data(), second_in_.data(), out.data(), n_, initial, scratch_,
                            nullptr);
      expect_same("exclusive_scan_by_key", out.contents(), exclusive);
    }
  }

  // Does nothing for the wide types, which radix_sort_test.cu covers.
  void check_sort() const {
    if constexpr (sizeof(T) <= 2) {
      std::vector<T> sorted = items_;
      std::sort(sorted.data(), sorted.data() + n_);
      const Guarded<T> out(n_, offsets_.out);
      sort(in_.data(), out.data(), n_, scratch_, nullptr);
      expect_same("sort", out.contents(), sorted);
      out.upload(items_);
      sort(out.data(), out.data(), n_, scratch_, nullptr);
      expect_same("sort in place", out.contents(), sorted);
    }
  }

 private:
  void expect_number(const char* what, std::int64_t expected) const {
    EXPECT_EQ(number_.contents().front(), expected) << what;
    number_.fill_bytes();
  }

  std::vector<T> items_;
  std::int64_t n_;
  Offsets offsets_;
  void* scratch_;
  Guarded<T> in_;
  Guarded<T> second_in_;
  Guarded<std::int64_t> number_;
};

}  // namespace gpubench::primitives::test
