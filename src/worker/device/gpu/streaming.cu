// Each block owns one tile of 16-byte vectors, and moves each byte once. The first block also takes
// the bytes after the last whole vector. The grid's second dimension repeats the pass.
#include <algorithm>

#include <gpubench/detail/streaming.hpp>
#include <gpubench/gpu/launch.hpp>

#include "kernels/common/block_reduce.hpp"
#include "src/worker/device/gpu/wall_clock.cuh"

namespace gpubench::streaming {
namespace {

constexpr int threads = 256;
constexpr int vector_bytes = sizeof(uint4);
constexpr int read_depth = 4;

template <int Depth>
__device__ std::int64_t vector_index(int step) {
  return (std::int64_t{blockIdx.x} * Depth + step) * threads + threadIdx.x;
}

// This thread's byte after the last whole vector, or -1.
__device__ std::int64_t tail_index(std::int64_t bytes) {
  const std::int64_t index = bytes / vector_bytes * vector_bytes + threadIdx.x;
  return blockIdx.x == 0 && index < bytes ? index : -1;
}

__global__ void __launch_bounds__(threads)
    copy_kernel(uint4* __restrict__ to, const uint4* __restrict__ from, std::int64_t bytes) {
  if (const auto i = vector_index<1>(0); i < bytes / vector_bytes) {
    to[i] = from[i];
  }
  if (const auto i = tail_index(bytes); i >= 0) {
    reinterpret_cast<char*>(to)[i] = reinterpret_cast<const char*>(from)[i];
  }
}

__global__ void __launch_bounds__(threads)
    write_kernel(uint4* to, std::uint32_t word, std::int64_t bytes) {
  if (const auto i = vector_index<1>(0); i < bytes / vector_bytes) {
    to[i] = make_uint4(word, word, word, word);
  }
  if (const auto i = tail_index(bytes); i >= 0) {
    reinterpret_cast<std::uint8_t*>(to)[i] = static_cast<std::uint8_t>(word >> (i % 4 * 8));
  }
}

__global__ void __launch_bounds__(threads)
    read_kernel(const uint4* __restrict__ from, std::int64_t bytes, std::uint32_t* partial_sums) {
  uint4 loaded[read_depth];
#pragma unroll
  for (int step = 0; step < read_depth; ++step) {
    const auto i = vector_index<read_depth>(step);
    loaded[step] = i < bytes / vector_bytes ? from[i] : make_uint4(0, 0, 0, 0);
  }
  std::uint32_t sum = 0;
  for (const uint4& vector : loaded) {
    sum += vector.x + vector.y + vector.z + vector.w;
  }
  if (const auto i = tail_index(bytes); i >= 0) {
    sum += std::uint32_t{reinterpret_cast<const std::uint8_t*>(from)[i]} << (i % 4 * 8);
  }
  sum = kernels::block_reduce<kernels::Sum<std::uint32_t>>(sum);
  if (threadIdx.x == 0) {
    partial_sums[blockIdx.x] = sum;
  }
}

__global__ void spin_kernel(std::uint64_t ticks) {
  gpu::wait_ticks(ticks);
}

dim3 grid_for(std::int64_t bytes, int depth, int passes) {
  const std::int64_t tile_bytes = std::int64_t{threads} * vector_bytes * depth;
  const auto tiles = std::max<std::int64_t>((bytes + tile_bytes - 1) / tile_bytes, 1);
  return {static_cast<unsigned>(tiles), static_cast<unsigned>(passes)};
}

// AMD GPUs take fewer than 2^32 threads in a launch. `launch` is told how many vectors to skip.
void in_parts(std::int64_t bytes, const auto& launch) {
  constexpr std::int64_t max_bytes = std::int64_t{vector_bytes} << 31;
  for (std::int64_t done = 0; done < bytes; done += max_bytes) {
    launch(done / vector_bytes, std::min(max_bytes, bytes - done));
  }
}

}  // namespace

void copy(void* to, const void* from, std::int64_t bytes, Stream stream, int passes) {
  in_parts(bytes, [&](std::int64_t skipped, std::int64_t part) {
    gpu::launch(copy_kernel, {grid_for(part, 1, passes), threads, 0, stream},
                static_cast<uint4*>(to) + skipped, static_cast<const uint4*>(from) + skipped, part);
  });
  gpu::check_launch("launching a copy");
}

void runtime_copy(void* to, const void* from, std::int64_t bytes, Stream stream) {
  gpu::check(GPUBENCH_API(MemcpyAsync)(to, from, bytes, GPUBENCH_API(MemcpyDefault), stream),
             "queueing a copy");
}

void write(void* to, std::uint32_t word, std::int64_t bytes, Stream stream, int passes) {
  in_parts(bytes, [&](std::int64_t skipped, std::int64_t part) {
    gpu::launch(write_kernel, {grid_for(part, 1, passes), threads, 0, stream},
                static_cast<uint4*>(to) + skipped, word, part);
  });
  gpu::check_launch("launching a write");
}

std::int64_t partial_sum_count(std::int64_t bytes) {
  return grid_for(bytes, read_depth, 1).x;
}

void read(const void* from, std::int64_t bytes, std::uint32_t* partial_sums, Stream stream,
          int passes) {
  gpu::launch(read_kernel, {grid_for(bytes, read_depth, passes), threads, 0, stream},
              static_cast<const uint4*>(from), bytes, partial_sums);
  gpu::check_launch("launching a read");
}

void spin(double microseconds, Stream stream) {
  gpu::launch(spin_kernel, {1, 1, 0, stream}, gpu::ticks_in(microseconds));
  gpu::check_launch("launching a spin");
}

}  // namespace gpubench::streaming
