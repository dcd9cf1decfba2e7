#include <gpubench/detail/fp8.hpp>
#include <gpubench/generators.hpp>
#include <gpubench/parallel.hpp>

#include "src/worker/device/gpu/small_kernels.hpp"
#include "src/worker/device/gpu/wall_clock.cuh"

namespace gpubench::gpu {
namespace {

__global__ void empty_kernel() {}

__device__ int global_variable;

__global__ void global_variable_kernel() {
  global_variable = 1;
}

// Begins and ends just as the wall clock moves, since its step may be as long as a microsecond.
__global__ void clock_kernel(std::uint64_t min_ticks, double* cycles_per_tick) {
  wait_ticks(1);
  const std::uint64_t start = wall_ticks();
  const auto start_cycles = clock64();
  wait_ticks(min_ticks);
  *cycles_per_tick =
      static_cast<double>(clock64() - start_cycles) / static_cast<double>(wall_ticks() - start);
}

// Chaotic arithmetic on data streamed from memory: bits that flip are what draws power.
struct HeatingLoad {
  Buffer<std::uint32_t> words;

  GPUBENCH_HOST_DEVICE void operator()(std::int64_t i) const {
    float a = static_cast<float>(words[i] >> 8) * 0x1p-24F;
    float b = 1 - a;
    for (int round = 0; round < 16; ++round) {
      a = fmaf(a, a, -1.9F);
      b = fmaf(b, b, -1.9F);
    }
    if (a + b > 100) {  // never, but the compiler cannot know
      words[i] = 0;
    }
  }
};

template <class T>
void fill_if_named(std::string_view type, void* data, std::int64_t count, Stream stream) {
  if (type == type_name<T>) {
    fill({false, stream}, Buffer<T>(static_cast<T*>(data), count), Uniform{{1}, -1, 1});
  }
}

}  // namespace

void launch_empty(Stream stream) {
  empty_kernel<<<1, 1, 0, stream>>>();
}

void allocate_global_variables(Stream stream) {
  global_variable_kernel<<<1, 1, 0, stream>>>();
}

double measure_core_clock_mhz(double* pinned, Stream stream) {
  clock_kernel<<<1, 1, 0, stream>>>(ticks_in(20), pinned);
  check(GPUBENCH_API(StreamSynchronize)(stream), "measuring the clock");
  return *pinned * static_cast<double>(ticks_in(1000)) / 1000;
}

Status load_empty_kernel() {
  GPUBENCH_API(FuncAttributes) attributes{};
  return GPUBENCH_API(FuncGetAttributes)(&attributes, reinterpret_cast<const void*>(empty_kernel));
}

void fill_with_random_bits(Buffer<std::uint32_t> words, Stream stream) {
  fill({false, stream}, words, RandomBits{0});
}

void fill_with_random_numbers(std::string_view type, void* data, std::int64_t count,
                              Stream stream) {
  fill_if_named<Fp8>(type, data, count, stream);
  fill_if_named<f16>(type, data, count, stream);
  fill_if_named<bf16>(type, data, count, stream);
  fill_if_named<float>(type, data, count, stream);
  fill_if_named<double>(type, data, count, stream);
}

void launch_heating_load(Buffer<std::uint32_t> words, Stream stream) {
  for_each({false, stream}, words.size(), HeatingLoad{words});
}

}  // namespace gpubench::gpu
