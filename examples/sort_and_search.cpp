// The primitives' kernels in an ordinary program: sorts keys, and then counts those below a few
// limits.
#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <gpubench/kernels/primitives/primitives.hpp>

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    std::exit(3);
  }
}

// The memory lasts until the program ends.
template <class T>
T* allocate(std::size_t count) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  return static_cast<T*>(memory);
}

template <class T>
T* upload(const std::vector<T>& items) {
  T* const copy = allocate<T>(items.size());
  check(cudaMemcpy(copy, items.data(), items.size() * sizeof(T), cudaMemcpyHostToDevice));
  return copy;
}

}  // namespace

int main() {
  namespace primitives = gpubench::primitives;
  constexpr std::int64_t n = 1'000'000;
  std::vector<std::int32_t> unsorted(n);
  for (std::int64_t i = 0; i < n; ++i) {
    unsorted[i] = static_cast<std::int32_t>(i * 7919 % n);  // each number below n once
  }
  const std::vector<std::int32_t> limits{10, 123'456, 999'999};
  std::int32_t* const keys = upload(unsorted);
  auto* const below = allocate<std::int64_t>(limits.size());

  // Calls on one stream can share a workspace that is large enough for each.
  const std::size_t bytes = std::max(primitives::sort_workspace_bytes<std::int32_t>(n),
                                     primitives::search_workspace_bytes<std::int32_t>(n));
  const primitives::Workspace workspace{allocate<char>(bytes), bytes};
  primitives::sort(keys, keys, n, workspace, nullptr);
  primitives::lower_bound({keys, n}, upload(limits), std::ssize(limits), below, workspace, nullptr);

  std::vector<std::int64_t> counts(limits.size());
  check(cudaMemcpy(counts.data(), below, counts.size() * sizeof(*below), cudaMemcpyDeviceToHost));
  for (std::size_t i = 0; i < limits.size(); ++i) {
    std::printf("%ld keys are below %d\n", counts[i], limits[i]);
  }
  return std::ranges::equal(counts, limits) ? 0 : 1;
}
