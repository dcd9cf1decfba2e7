// One read and one write, with the row held in the shared memory of a thread block cluster (compute
// capability 9.0). Each block owns a slice, which TMA copies in stages so that summing starts
// early. It then sends its Partial to every block of the cluster, through distributed shared
// memory.
#include "kernels/softmax/launch.hpp"
#include "kernels/softmax/paths.hpp"

#if defined(GPUBENCH_CUDA)
#include <map>

// CUDA 12.6 is the first whose cuda::ptx has all these instructions.
#define GPUBENCH_HAS_CLUSTER_PTX (CUDART_VERSION >= 12060)

// <cuda/ptx> is slow to compile, so only the passes that need it include it: those for a GPU with
// clusters, and clang-tidy's.
#if GPUBENCH_HAS_CLUSTER_PTX && (__CUDA_ARCH__ >= 900 || defined(__clang_analyzer__))
#define GPUBENCH_COMPILES_CLUSTER_KERNEL
#include <cuda/ptx>
#endif
#endif

namespace gpubench::softmax {

#if defined(GPUBENCH_CUDA)
namespace {

constexpr int cluster_size_limit = 16;
constexpr int max_cluster_block_threads = 512;

#if defined(GPUBENCH_COMPILES_CLUSTER_KERNEL)
namespace ptx = cuda::ptx;

constexpr int tile_packs = 4;
constexpr int max_stages = 32;

// An mbarrier in shared memory, used for one phase, which completes when a given number of bytes
// has arrived.
class TransactionBarrier {
 public:
  // One thread calls this before any bytes are sent. The fences make the barrier visible to the
  // cluster and to TMA.
  __device__ void expect(unsigned bytes) {
    ptx::mbarrier_init(&state_, 1);
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &state_,
                                   bytes);
    ptx::fence_mbarrier_init(ptx::sem_release, ptx::scope_cluster);
    ptx::fence_proxy_async(ptx::space_shared);
  }

  // Starts a TMA copy that counts on this barrier. Addresses and size are multiples of 16.
  __device__ void copy_to_shared(void* to, const void* from, unsigned bytes) {
#if __CUDA_ARCH__ >= 1000  // on sm_120 the cluster form compiles to a call into the driver
    ptx::cp_async_bulk(ptx::space_shared, ptx::space_global, to, from, bytes, &state_);
#else
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, to, from, bytes, &state_);
#endif
  }

  // Writes to another block's instance of `to`, and counts on its instance of this barrier.
  __device__ void send(unsigned block, Partial& to, Partial value) {
    ptx::st_async(in_block(block, reinterpret_cast<std::uint64_t*>(&to)),
                  gpu::same_bits<std::uint64_t>(value), in_block(block, &state_));
  }

  __device__ void wait_for_copy() {
    while (!ptx::mbarrier_try_wait_parity(&state_, 0)) {
    }
  }

  __device__ void wait_for_sends() {
    while (!ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster, &state_, 0)) {
    }
  }

 private:
  // The same variable in another block of the cluster. cuda::ptx has no mapa.
  __device__ static std::uint64_t* in_block(unsigned block, std::uint64_t* variable) {
    std::uint32_t address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;"
        : "=r"(address)
        : "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(variable))), "r"(block));
    return static_cast<std::uint64_t*>(__cvta_shared_to_generic(address));
  }

  std::uint64_t state_;
};

// A block's slice in shared memory. A stage is one tile for each thread.
template <class T>
class StagedSlice {
 public:
  __device__ StagedSlice(Span span, Pack<T>* packs) : span_(span), packs_(packs) {}

  __device__ int stages() const { return divide_up(span_.end - span_.begin, stage_packs()); }
  __device__ int first(int stage) const { return begin(stage) + static_cast<int>(threadIdx.x); }

  __device__ void start_loading(const Row<T>& row, int stage, TransactionBarrier& barrier) const {
    const int from = max(begin(stage), 0);
    const unsigned bytes = (min(begin(stage + 1), span_.end) - from) * pack_bytes;
    barrier.expect(bytes);
    barrier.copy_to_shared(packs_ + (from - span_.begin), row.body() + from, bytes);
  }

  __device__ Tile<T, tile_packs> tile(int stage) const {
    Tile<T, tile_packs> result;
#pragma unroll
    for (int p = 0; p < tile_packs; ++p) {
      const int pack = first(stage) + p * static_cast<int>(blockDim.x);
      result.packs[p] = span_.holds(pack) ? packs_[pack - span_.begin] : padding<T>();
    }
    return result;
  }

 private:
  __device__ static int stage_packs() { return tile_packs * static_cast<int>(blockDim.x); }
  __device__ int begin(int stage) const { return span_.begin + stage * stage_packs(); }

  Span span_;
  Pack<T>* packs_;
};
#endif

template <class T>
__global__ void __launch_bounds__(max_cluster_block_threads, 3)
    row_per_cluster([[maybe_unused]] const T* x, [[maybe_unused]] T* y,
                    [[maybe_unused]] Shape shape, [[maybe_unused]] unsigned blocks,
                    [[maybe_unused]] int slice_packs) {
#if defined(GPUBENCH_COMPILES_CLUSTER_KERNEL)
  __shared__ TransactionBarrier loaded[max_stages];
  __shared__ TransactionBarrier exchanged;
  __shared__ Partial received[cluster_size_limit];
  __shared__ MergeStorage storage;

  const auto thread = static_cast<int>(threadIdx.x);
  const auto rank = static_cast<int>(blockIdx.x % blocks);
  const Row<T> row(x, shape, blockIdx.x / blocks);
  const Span span = row.slice(rank, slice_packs);
  const StagedSlice<T> slice(span, gpu::dynamic_shared_memory<Pack<T>>());
  const int stages = slice.stages();
  if (gpu::own_lane() == 0) {
    const auto warps = static_cast<int>(blockDim.x / gpu::warp_size);
    for (int stage = thread / gpu::warp_size; stage < stages; stage += warps) {
      slice.start_loading(row, stage, loaded[stage]);
    }
  }
  if (threadIdx.x == blockDim.x - 1) {
    exchanged.expect(blocks * sizeof(Partial));
  }
  const int edge = Row<T>::edge_of(rank, thread);
  const float edge_value = row.load_edge(edge);
  __syncthreads();
  ptx::barrier_cluster_arrive(ptx::sem_relaxed);

  RunningPartial running(edge_value, edge_value);
  for (int stage = 0; stage < stages; ++stage) {
    loaded[stage].wait_for_copy();
    const auto tile = slice.tile(stage);
    running.raise_max(tile.max());
    running.add(tile);
  }
  storage.reduce_warps(running.result());

  // Past this wait every block is running and has set up its barrier. None can end before all
  // that is sent to it has arrived.
  ptx::barrier_cluster_wait();
  if (kernels::in_first_warp()) {
    const Partial of_block = storage.result();
    if (threadIdx.x < blocks) {
      exchanged.send(threadIdx.x, received[rank], of_block);
    }
  }
  exchanged.wait_for_sends();
  const auto sender = static_cast<unsigned>(gpu::own_lane());
  const Probability probability(
      Merge::warp_reduce(sender < blocks ? received[sender] : Merge::identity()));

  for (int stage = 0; stage < stages; ++stage) {
    row.store(y, slice.tile(stage), span, slice.first(stage), static_cast<int>(blockDim.x),
              probability);
  }
  row.store_edge(y, edge, probability(edge_value));
#endif
}

// Lifts the kernel's limits on shared memory and cluster size. Returns false if the kernel is
// empty, because it was compiled for a GPU without clusters or by an older toolkit.
template <class T>
bool prepare_kernel() {
  cudaFuncAttributes attributes{};
  gpu::check(cudaFuncGetAttributes(&attributes, row_per_cluster<T>), "inspecting a kernel");
  if (!GPUBENCH_HAS_CLUSTER_PTX || attributes.ptxVersion < 90) {
    return false;
  }
  gpu::allow_shared_bytes(row_per_cluster<T>,
                          gpu::limits().shared_bytes_per_block - attributes.sharedSizeBytes);
  gpu::check(
      cudaFuncSetAttribute(row_per_cluster<T>, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
      "allowing large clusters");
  return true;
}

int query_max_cluster_blocks() {
  if (!gpu::limits().clusters || !prepare_kernel<float>() || !prepare_kernel<f16>() ||
      !prepare_kernel<bf16>()) {
    return 0;
  }
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(cluster_size_limit);
  config.blockDim = dim3(max_cluster_block_threads);
  config.dynamicSmemBytes = gpu::limits().shared_bytes_per_block - cluster_overhead_bytes;
  int blocks = 0;
  gpu::check(cudaOccupancyMaxPotentialClusterSize(&blocks, row_per_cluster<float>, &config),
             "asking for the largest cluster");
  return std::min(blocks, cluster_size_limit);
}

}  // namespace

int max_cluster_blocks() {
  thread_local std::map<int, int> by_device;
  int device = 0;
  gpu::check(cudaGetDevice(&device), "asking for the current GPU");
  if (!by_device.contains(device)) {
    by_device.emplace(device, query_max_cluster_blocks());
  }
  return by_device.at(device);
}

template <class T>
void in_cluster(const T* x, T* y, Shape shape, ClusterPlan plan, Stream stream) {
  const int slice_packs = round_up(divide_up(row_extent(x, shape).packs, plan.blocks), line_packs);
  const auto blocks = static_cast<unsigned>(plan.blocks);
  const std::size_t shared_bytes = static_cast<std::size_t>(slice_packs) * pack_bytes;
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {blocks, 1, 1};
  for_each_grid(shape, std::int64_t{blocks} * plan.threads, [&](std::int64_t first, Shape part) {
    const std::int64_t offset = first * shape.length;
    const cudaLaunchConfig_t config{.gridDim = dim3(static_cast<unsigned>(part.rows * blocks)),
                                    .blockDim = dim3(plan.threads),
                                    .dynamicSmemBytes = shared_bytes,
                                    .stream = stream,
                                    .attrs = &cluster,
                                    .numAttrs = 1};
    gpu::check(cudaLaunchKernelEx(&config, row_per_cluster<T>, x + offset, y + offset, part, blocks,
                                  slice_packs),
               "launching the softmax cluster kernel");
  });
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T) template void in_cluster(const T*, T*, Shape, ClusterPlan, Stream);
GPUBENCH_SOFTMAX_FOR_EACH_TYPE(INSTANTIATE)
#undef INSTANTIATE
#endif

}  // namespace gpubench::softmax
