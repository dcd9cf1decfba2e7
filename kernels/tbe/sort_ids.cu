#include "kernels/tbe/sort_ids.hpp"

#if defined(GPUBENCH_HIP)
#include <rocprim/device/device_radix_sort.hpp>
#else
#include <cub/device/device_radix_sort.cuh>
#endif

#include "kernels/tbe/bags.hpp"
#include "kernels/tbe/columns.hpp"
#include "kernels/tbe/cooperative_sort.hpp"
#include "kernels/tbe/groups.hpp"
#include "kernels/tbe/tbe.hpp"

namespace gpubench::tbe {
namespace {

__device__ void store_bag_squares(const Bag& bag, const Dense<4>& gradient, float* bag_squares) {
  float squares = 0;
#pragma unroll 2
  for (int column = 4 * rank_in_group(); column < bag.table.dim; column += 4 * group_size()) {
    squares +=
        gradient.load(bag.output_element(0) + column, bag.table.dim - column).sum_of_squares();
  }
  squares = group_sum(squares);
  if (rank_in_group() == 0) {
    bag_squares[group_index()] = squares;
  }
}

__global__ void list_keys_of_bags(Tables tables, Request request, Dense<4> gradient,
                                  Workspace workspace) {
  gpu::let_next_kernel_begin();
  if (group_index() >= bag_count(tables, request)) {
    return;
  }
  const Bag bag(tables, request, group_index());
  for (int first = bag.begin; first < bag.end; first += stage_size()) {
    group_load_then_use(
        bag.end - first, [&](int i) { return id_at(request, first + i); },
        [&](int i, std::int64_t id) {
          workspace.keys[first + i] = bag.key_of(id);
          workspace.sources[first + i] = sources_are_positions(request) ? first + i : group_index();
          if (sources_are_positions(request)) {
            workspace.bags[first + i] = group_index();
          }
        });
  }
  if (workspace.bag_squares != nullptr) {
    store_bag_squares(bag, gradient, workspace.bag_squares);
  }
}

__global__ void sum_squares_of_bags(Tables tables, Request request, Dense<4> gradient,
                                    float* bag_squares) {
  gpu::let_next_kernel_begin();
  if (group_index() < bag_count(tables, request)) {
    store_bag_squares(Bag(tables, request, group_index()), gradient, bag_squares);
  }
}

bool has_room_for_squares(const Tables& tables, const Request& request) {
  return request.pooling != Pooling::none && bag_count(tables, request) <= request.id_count;
}

// A sum's bits depend on the size of its group, so both kernels use this one.
dim3 block_for_bags(const Tables& tables, const Request& request, bool sums_squares) {
  const int for_ids = std::min(
      request.id_count / bag_count(tables, request) / staged_per_thread + 1, block_threads);
  const int for_squares = std::min(tables.largest_stride / 8, gpu::limits().warp_size);
  return block_for(std::max(for_ids, sums_squares ? for_squares : 1));
}

int key_bits(const Tables& tables) {
  return static_cast<int>(std::bit_width(static_cast<Key>(tables.total_rows - 1) | 1U));
}

// Stable, and on the bits in use alone. With null memory it only sets `bytes`.
void radix_sort(void* memory, std::size_t& bytes, const Tables& tables, int id_count,
                const Workspace& workspace, Stream stream) {
  const int bits = key_bits(tables);
#if defined(GPUBENCH_HIP)
  const gpu::Status status = rocprim::radix_sort_pairs(
      memory, bytes, workspace.keys, workspace.sorted_keys, workspace.sources,
      workspace.sorted_sources, id_count, 0, bits, stream);
#else
  const gpu::Status status = cub::DeviceRadixSort::SortPairs(
      memory, bytes, workspace.keys, workspace.sorted_keys, workspace.sources,
      workspace.sorted_sources, id_count, 0, bits, stream);
#endif
  gpu::check(status, "sorting the ids");
}

bool can_sort_cooperatively([[maybe_unused]] int id_count, [[maybe_unused]] Footprint footprint) {
  if constexpr (built_backend == Backend::cuda) {
    return fits_cooperative_sort(id_count, footprint);
  }
  return false;
}

void sort_cooperatively(const Tables& tables, int id_count, Footprint footprint,
                        Workspace& workspace, Stream stream) {
  if constexpr (built_backend == Backend::cuda) {
    const Pairs sorted = cooperative_sort(
        {workspace.keys, workspace.sources}, {workspace.sorted_keys, workspace.sorted_sources},
        id_count, key_bits(tables), footprint, workspace.sort_memory, stream);
    workspace.sorted_keys = sorted.keys;
    workspace.sorted_sources = sorted.values;
  }
}

}  // namespace

Workspace::Workspace(const Tables& tables, int id_count, void* scratch) : total_bytes(0) {
  const auto take = [&]<class T>(T*& part, std::size_t bytes) {
    part = scratch == nullptr ? nullptr
                              : reinterpret_cast<T*>(static_cast<char*>(scratch) + total_bytes);
    total_bytes += (bytes + 255) / 256 * 256;
  };
  const auto ids = static_cast<std::size_t>(id_count);
  take(keys, 4 * ids);
  take(sources, 4 * ids);
  take(bags, 4 * ids);
  take(bag_squares_storage, 4 * ids);
  take(sorted_keys, 4 * ids);
  take(sorted_sources, 4 * ids);

  take(partial_sums,
       (ids / window_size_for(tables) + 1) * 2 * tables.largest_stride * sizeof(float));

  sort_bytes = 0;
  radix_sort(nullptr, sort_bytes, tables, id_count, *this, nullptr);
  if constexpr (built_backend == Backend::cuda) {
    sort_bytes = std::max(sort_bytes, cooperative_sort_bytes());
  }
  take(sort_memory, sort_bytes);
}

std::size_t backward_scratch_bytes(const Tables& tables, int id_count) {
  return Workspace(tables, id_count, nullptr).total_bytes;
}

void list_keys(const Tables& tables, const Request& request, Elements gradient,
               Workspace& workspace, Stream stream) {
  const bool sums_squares = gradient.data != nullptr && has_room_for_squares(tables, request);
  workspace.bag_squares = sums_squares ? workspace.bag_squares_storage : nullptr;
  const dim3 block = block_for_bags(tables, request, sums_squares);
  gpu::launch(list_keys_of_bags, {grid_for(bag_count(tables, request), block), block, 0, stream},
              tables, request, {gradient, tables}, workspace);
}

void sum_bag_squares(const Tables& tables, const Request& request, Elements gradient,
                     Workspace& workspace, Stream stream) {
  if (has_room_for_squares(tables, request)) {
    workspace.bag_squares = workspace.bag_squares_storage;
    const dim3 block = block_for_bags(tables, request, true);
    gpu::launch(sum_squares_of_bags,
                {grid_for(bag_count(tables, request), block), block, 0, stream}, tables, request,
                {gradient, tables}, workspace.bag_squares);
  }
}

void sort_by_library(const Tables& tables, int id_count, Workspace& workspace, Stream stream) {
  radix_sort(workspace.sort_memory, workspace.sort_bytes, tables, id_count, workspace, stream);
}

void sort_fastest(const Tables& tables, int id_count, Workspace& workspace, Stream stream) {
  if (can_sort_cooperatively(id_count, Footprint::whole)) {
    sort_cooperatively(tables, id_count, Footprint::whole, workspace, stream);
  } else {
    sort_by_library(tables, id_count, workspace, stream);
  }
}

bool can_sort_beside_next_kernel(int id_count) {
  return can_sort_cooperatively(id_count, Footprint::half);
}

void sort_beside_next_kernel(const Tables& tables, int id_count, Workspace& workspace,
                             Stream stream) {
  sort_cooperatively(tables, id_count, Footprint::half, workspace, stream);
}

}  // namespace gpubench::tbe
