#include "kernels/softmax/host.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <stdexcept>

#include "kernels/softmax/host_math.hpp"
#include "tests/kernels/softmax/reference.hpp"

namespace gpubench::softmax::test {
namespace {

template <class T>
std::vector<T> run(void (*softmax)(const T*, T*, Shape), const Rows<T>& rows) {
  std::vector<T> y(rows.values.size(), static_cast<T>(-1.0F));
  softmax(rows.values.data(), y.data(), rows.shape());
  return y;
}

template <class T>
void expect_all_right(const Rows<T>& rows) {
  const Reference<T> reference(rows);
  EXPECT_TRUE(reference.matches(run(host::safe<T>, rows)));
  EXPECT_TRUE(reference.matches(run(host::online<T>, rows)));
  EXPECT_TRUE(reference.matches(run(host::tuned<T>, rows)));

  const Shape shape = rows.shape();
  for (const std::int64_t wanted : {1, 5, max_k}) {
    const auto k = static_cast<int>(std::min(wanted, shape.length));
    TopKResult fused{k, std::vector<float>(shape.rows * k, -1),
                     std::vector<std::int32_t>(shape.rows * k, -1)};
    TopKResult unfused = fused;
    std::vector<T> y(rows.values.size());
    host::top_k_fused(rows.values.data(), {fused.probabilities.data(), fused.positions.data(), k},
                      shape);
    host::top_k_unfused(rows.values.data(), y.data(),
                        {unfused.probabilities.data(), unfused.positions.data(), k}, shape);
    EXPECT_TRUE(reference.template matches_top<float>(fused));
    EXPECT_TRUE(reference.template matches_top<T>(unfused));
    EXPECT_TRUE(reference.matches(y));
  }
}

template <class T>
void expect_right_on_normal_input(std::int64_t length) {
  const auto rows = normal_rows<T>({3, length});
  expect_all_right(rows);
  EXPECT_TRUE(Reference(rows).matches(run(host::naive<T>, rows)));
}

// Not typed tests: those need type information for _Float16, which GCC 12's library lacks.
TEST(HostSoftmax, NormalInput) {
  for (const std::int64_t length : {1, 2, 31, 32, 33, 1023, 1024, 1025, 50257}) {
    expect_right_on_normal_input<float>(length);
    expect_right_on_normal_input<f16>(length);
    expect_right_on_normal_input<bf16>(length);
  }
}

TEST(HostSoftmax, EdgeCases) {
  for (const std::int64_t length : {1, 2, 7, 65, 5001}) {
    expect_all_right(edge_case_rows<float>(length));
    expect_all_right(edge_case_rows<f16>(length));
    expect_all_right(edge_case_rows<bf16>(length));
  }
}

TEST(HostSoftmaxLimits, LongestRowKeepsItsAccuracy) {
  const auto rows = normal_rows<float>({1, max_row_length});
  const Reference reference(rows);
  EXPECT_TRUE(reference.matches(run(host::online<float>, rows)));
  EXPECT_TRUE(reference.matches(run(host::tuned<float>, rows)));
}

TEST(HostSoftmaxLimits, NoElementsWritesNothing) {
  const float x = 0;
  float y = -1;
  host::tuned(&x, &y, {0, 1});
  host::safe(&x, &y, {1, 0});
  EXPECT_EQ(y, -1);
}

TEST(HostSoftmaxLimits, RefusesBadArguments) {
  EXPECT_THROW(host::tuned<float>(nullptr, nullptr, {-1, 8}), std::invalid_argument);
  EXPECT_THROW(host::tuned<float>(nullptr, nullptr, {1, max_row_length + 1}),
               std::invalid_argument);
  for (const int k : {0, 9, max_k + 1}) {
    EXPECT_THROW(host::top_k_fused<float>(nullptr, {nullptr, nullptr, k}, {1, 8}),
                 std::invalid_argument);
  }
}

template <class T>
void expect_conversions_as_the_types_own() {
  for (std::uint32_t bits = 0; bits <= 0xffff; ++bits) {
    T value;
    std::memcpy(static_cast<void*>(&value), &bits, sizeof(value));
    const auto expected = static_cast<float>(value);
    const float got = host::load(&value);
    ASSERT_TRUE(got == expected || (std::isnan(got) && std::isnan(expected))) << bits;
  }
  // This step meets every halfway point of both types.
  for (std::uint32_t bits = 0; bits <= host::bits_of(1.0F); bits += 0x800) {
    T got;
    host::store_probability(&got, host::float_of(bits));
    ASSERT_EQ(widen(got), widen(static_cast<T>(host::float_of(bits)))) << bits;
  }
}

TEST(HostMath, ConvertsAsTheElementTypesDo) {
  expect_conversions_as_the_types_own<f16>();
  expect_conversions_as_the_types_own<bf16>();
}

TEST(HostMath, ExpIsAccurateOverItsRange) {
  for (int step = -87000; step <= 88000; ++step) {
    const float x = static_cast<float>(step) / 1000;
    ASSERT_NEAR(host::vector_exp(x) / std::exp(static_cast<double>(x)), 1, 5e-7) << x;
  }
  EXPECT_EQ(host::vector_exp(-infinity), 0);
  EXPECT_EQ(host::vector_exp(infinity), infinity);
  EXPECT_TRUE(std::isnan(host::vector_exp(std::numeric_limits<float>::quiet_NaN())));
}

}  // namespace
}  // namespace gpubench::softmax::test
