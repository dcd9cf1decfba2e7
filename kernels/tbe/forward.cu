// A thread group owns some columns of a bag, and reads those columns of each of the bag's rows
// once.
#include "kernels/tbe/bag_walk.hpp"
#include "kernels/tbe/overlap.hpp"
#include "kernels/tbe/rows.hpp"
#include "kernels/tbe/tbe.hpp"

namespace gpubench::tbe {
namespace {

template <class Rows>
__global__ void pool_one_by_one(Rows rows, Tables tables, Request request,
                                Dense<Rows::columns_per_thread> output) {
  constexpr int n = Rows::columns_per_thread;
  if (group_index() >= bag_count(tables, request)) {
    return;
  }
  const Bag bag(tables, request, group_index());
  for (int column = rank_in_group() * n; column < bag.table.dim; column += group_size() * n) {
    Floats<n> sum;
    for (int position = bag.begin; position < bag.end; ++position) {
      sum.add(rows.load(locate(rows, bag.table, bag.key(position)), column), bag.scale(position));
      if (request.pooling == Pooling::none) {
        output.store(bag.output_element(position) + column, bag.table.dim - column, sum);
        sum = {};
      }
    }
    if (request.pooling != Pooling::none) {
      output.store(bag.output_element(0) + column, bag.table.dim - column, sum);
    }
  }
}

constexpr int first_staged_slot = pruned - 1;

template <class Rows>
__device__ ScaledRow row_of(int staged, const Table& table) {
  const bool is_cached = std::is_same_v<Rows, CachedRows> && staged < 0;
  const auto offset =
      std::uint64_t{static_cast<unsigned>(staged)} * static_cast<unsigned>(table.stride);
  return {table.first_element + static_cast<std::int64_t>(offset),
          is_cached ? first_staged_slot - staged : no_slot, 1};
}

template <class Rows, bool Pools, int Depth, int Blocks>
__global__ void __launch_bounds__(block_threads, gpu::resident_blocks(Blocks))
    pool_staged(Rows rows, Tables tables, Request request, Dense<Rows::columns_per_thread> output,
                WalkSizes sizes) {
  constexpr int n = Rows::columns_per_thread;
  prefetch_ids(request, sizes.mean_length);
  BagWalk<Depth> walk(tables, request, sizes, n);
  const Bag& bag = walk.bag;
  const auto staged_row = [&](const Table& table, Key key) {
    const int slot = rows.slot_of(key);
    return slot == no_slot ? static_cast<int>(key - table.first_key) : first_staged_slot - slot;
  };
  const ReadPolicy policy = walk.begin(staged_row);
  Floats<n> sum;
  do {
    walk.template for_each_row<Depth>(
        [&](int row) { return rows.load(row_of<Rows>(row, bag.table), walk.column, policy); },
        [&](const auto& columns, [[maybe_unused]] float scale, [[maybe_unused]] int position) {
          if constexpr (Pools) {
            sum.add(columns, scale);
          } else if (position >= 0) {
            output.store(bag.output_element(position) + walk.column, walk.columns_left,
                         floats_of<n>(columns));
          }
        });
  } while (walk.advance(staged_row));
  if (Pools && walk.columns_left > 0) {
    output.store(walk.output_element(), walk.columns_left, sum);
  }
  if (blockIdx.x + 1 == gridDim.x) {
    gpu::wait_for_previous_kernel();  // so that this kernel cannot be the first to end
  }
}

void launch_staged(const Tables& tables, const Request& request, Elements output, bool begins_early,
                   Stream stream) {
  with_rows(tables, [&]<class Rows>(Rows rows) {
    const WalkLaunch walk(tables, request,
                          divide_up(tables.largest_stride, Rows::columns_per_thread), stream);
    const auto kernel = request.pooling == Pooling::none
                            ? pool_staged<Rows, false, shallow_round, 1>
                        : walk.sizes.has_short_bags() ? pool_staged<Rows, true, shallow_round, 1>
                                                      : pool_staged<Rows, true, deep_round, 8>;
    const Dense<Rows::columns_per_thread> dense(output, tables);
    if (begins_early) {
      gpu::launch_early(kernel, walk.launch, rows, tables, request, dense, walk.sizes);
    } else {
      gpu::launch(kernel, walk.launch, rows, tables, request, dense, walk.sizes);
    }
  });
  gpu::check_launch("launching the forward pass");
}

}  // namespace

void forward_plain(const Tables& tables, const Request& request, Elements output, Stream stream) {
  const dim3 block = block_for(gpu::limits().warp_size);
  with_rows(tables, [&]<class Rows>(Rows rows) {
    gpu::launch(pool_one_by_one<Rows>,
                {grid_for(bag_count(tables, request), block), block, 0, stream}, rows, tables,
                request, Dense<Rows::columns_per_thread>(output, tables));
  });
  gpu::check_launch("launching the forward pass");
}

void forward_tuned(const Tables& tables, const Request& request, Elements output, Stream stream) {
  launch_staged(tables, request, output, false, stream);
}

void forward_beside_previous_kernel(const Tables& tables, const Request& request, Elements output,
                                    Stream stream) {
  launch_staged(tables, request, output, true, stream);
}

}  // namespace gpubench::tbe
