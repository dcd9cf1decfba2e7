// Batches too large to check on the host. They repeat a few rows: the first period is checked
// against the reference, and the rest against the first period, on the GPU.
#include <gpubench/gpu/launch.hpp>

#include "tests/kernels/softmax/on_gpu.hpp"

namespace gpubench::softmax::test {
namespace {

constexpr int helper_blocks = 4096;
constexpr int helper_threads = 256;
constexpr std::int64_t helper_stride = std::int64_t{helper_blocks} * helper_threads;

template <class T>
__global__ void repeat(T* values, std::int64_t period, std::int64_t count) {
  for (auto i = period + blockIdx.x * std::int64_t{blockDim.x} + threadIdx.x; i < count;
       i += helper_stride) {
    values[i] = values[i % period];
  }
}

// Rows at other alignments sum in another order, so `tolerance` is a rounding or two.
template <class T>
__global__ void find_difference(const T* values, std::int64_t period, std::int64_t count,
                                float tolerance, int* found) {
  for (auto i = period + blockIdx.x * std::int64_t{blockDim.x} + threadIdx.x; i < count;
       i += helper_stride) {
    const auto got = static_cast<float>(values[i]);
    const auto expected = static_cast<float>(values[i % period]);
    if (isnan(expected) ? !isnan(got) : !(fabsf(got - expected) <= tolerance * expected + 1e-37F)) {
      *found = 1;
    }
  }
}

template <class T>
bool repeats(const Guarded<T>& values, std::int64_t period, std::int64_t count, float tolerance) {
  const Guarded<int> found(1);
  found.fill_bytes(0);
  gpu::launch(find_difference<T>, {helper_blocks, helper_threads}, values.data(), period, count,
              tolerance, found.data());
  values.expect_guards_intact();
  return found.contents()[0] == 0;
}

template <class T>
void expect_right_when_repeated(const Rows<T>& rows, std::int64_t batch) {
  const Shape shape{batch, rows.length};
  const auto period = static_cast<std::int64_t>(rows.values.size());
  const std::int64_t count = batch * rows.length;
  const Reference reference(rows);
  const Guarded<T> x(count);
  const Guarded<T> y(count);
  const Guarded<unsigned char> scratch(scratch_bytes(shape));
  scratch.fill_bytes(0);
  x.upload(rows.values);
  gpu::launch(repeat<T>, {helper_blocks, helper_threads}, x.data(), period, count);

  for (const auto& softmax : std::vector<Softmax<T>>{
           without_scratch(safe<T>), without_scratch(online<T>), tuned<T>, portable<T>}) {
    y.fill_bytes();
    softmax(x.data(), y.data(), shape, scratch.data(), nullptr);
    EXPECT_TRUE(reference.matches(download(y.data(), period)));
    EXPECT_TRUE(repeats(y, period, count, sizeof(T) == 4 ? 2e-5F : 0x1p-7F)) << rows.length;
  }

  for (const int k : {5, max_k}) {
    if (k * k > rows.length) {
      continue;  // the results would rival the input in size
    }
    const Guarded<float> probabilities(batch * k);
    const Guarded<std::int32_t> positions(batch * k);
    top_k_fused(x.data(), {probabilities.data(), positions.data(), k}, shape, scratch.data(),
                nullptr);
    const std::int64_t results = rows.shape().rows * k;
    EXPECT_TRUE(reference.template matches_top<float>(
        {k, download(probabilities.data(), results), download(positions.data(), results)}));
    EXPECT_TRUE(repeats(probabilities, results, batch * k, 2e-5F)) << rows.length;
    EXPECT_TRUE(repeats(positions, results, batch * k, 0)) << rows.length;
  }
  scratch.expect_guards_intact();
}

bool has_free_bytes(std::size_t needed) {
  std::size_t free = 0;
  std::size_t total = 0;
  gpu::check(GPUBENCH_API(MemGetInfo)(&free, &total), "asking for free memory");
  return free >= needed;
}

using GpuSoftmaxLargeBatch = GpuTest;

// A full GPU changes the choice of kernel, and makes blocks wait for each other.
TEST_F(GpuSoftmaxLargeBatch, EdgeCasesOnAFullGpu) {
  if (!has_free_bytes(std::size_t{2} << 30)) {
    GTEST_SKIP() << "needs 2 GiB of free GPU memory";
  }
  for (const std::int64_t length : {77, 200, 520, 4099, 8192, 20001, 50257, 151936}) {
    const std::int64_t batch = (std::int64_t{3} << 26) / length;
    expect_right_when_repeated(edge_case_rows<float>(length), batch);
    expect_right_when_repeated(edge_case_rows<bf16>(length), batch);
  }
  for (const std::int64_t length : {262145, 500001, 900001, 3000001}) {
    expect_right_when_repeated(normal_rows<float>({1, length}), 40);
  }
}

// The period is odd, so an index that wraps at 2^32 lands on another value.
TEST_F(GpuSoftmaxLargeBatch, MoreThanTwoToThe32Elements) {
  constexpr std::int64_t elements = (std::int64_t{1} << 32) + (1 << 25);
  if (!has_free_bytes(5 * elements)) {
    GTEST_SKIP() << "needs 21 GiB of free GPU memory";
  }
  for (const std::int64_t length : {3, 1001, 256001, 5000001}) {
    const std::int64_t distinct_rows = length < 1000000 ? 3 : 1;
    expect_right_when_repeated(normal_rows<bf16>({distinct_rows, length}), elements / length);
  }
}

}  // namespace
}  // namespace gpubench::softmax::test
