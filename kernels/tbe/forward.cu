// A thread group owns some columns of a bag, and reads those columns of each of the bag's rows
// once.
#include "kernels/tbe/overlap.hpp"
#include "kernels/tbe/rows.hpp"
#include "kernels/tbe/staged_rows.hpp"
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

template <class Rows>
__device__ ScaledRow row_of(int staged, const Table& table) {
  const bool is_cached = std::is_same_v<Rows, CachedRows> && staged < 0;
  const auto offset =
      std::uint64_t{static_cast<unsigned>(staged)} * static_cast<unsigned>(table.stride);
  return {table.first_element + static_cast<std::int64_t>(offset), is_cached ? ~staged : no_slot,
          1};
}

// Lists the rows of `count` ids, at most stage_size(), from the position `first` on.
template <int Depth, class Rows>
__device__ void stage_rows(const Rows& rows, const Request& request, const Bag& bag, int first,
                           int count, StagedRow* staged) {
  const int rounds = divide_up(count, Depth);
  const auto index_of = [&](int entry) { return entry / Depth + entry % Depth * rounds; };
  group_load_then_use(
      rounds * Depth,
      [&](int entry) { return id_at(request, first + min(index_of(entry), count - 1)); },
      [&](int entry, std::int64_t id) {
        const Key key = bag.key_of(id);
        const int slot = rows.slot_of(key);
        staged[entry] = {slot == no_slot ? static_cast<int>(key - bag.table.first_key) : ~slot,
                         index_of(entry) < count ? bag.scale(first + index_of(entry)) : 0.0F};
      });
  sync_group();
}

template <class Rows, bool HasOneBatch, bool Pools, int Depth, int Blocks>
__global__ void __launch_bounds__(block_threads, gpu::resident_blocks(Blocks))
    pool_staged(Rows rows, Tables tables, Request request, Dense<Rows::columns_per_thread> output,
                int mean_length) {
  constexpr int n = Rows::columns_per_thread;
  if constexpr (HasOneBatch) {
    request.starts = nullptr;  // as it is; the compiler then drops the search for the bag's table
  }
  prefetch_ids(request, mean_length);
  const BagColumns own(tables, request, n);
  const Bag& bag = own.bag;
  const unsigned first_entry = threadIdx.y * stage_size();
  StagedRow* const staged = gpu::dynamic_shared_memory<StagedRow>() + first_entry;
  int count = min(stage_size(), own.end - bag.begin);
  stage_rows<Depth>(rows, request, bag, bag.begin, count, staged);
  const ReadPolicy policy(
      !groups_share_an_id(rank_in_group() < count ? staged[rank_in_group()].row : -1));
  const auto load = [&](int entry) {
    return rows.load(row_of<Rows>(staged[entry].row, bag.table), own.column, policy);
  };
  Floats<n> sum;
  for (int first = bag.begin; first < own.end; first += stage_size()) {
    if (first > bag.begin) {
      count = min(stage_size(), own.end - first);
      sync_group();
      stage_rows<Depth>(rows, request, bag, first, count, staged);
    }
    const int rounds = own.columns_left > 0 ? divide_up(count, Depth) : 0;
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
      load_then_use<Depth>([&](int step) { return load(round * Depth + step); },
                           [&](int step, const auto& columns) {
                             if constexpr (Pools) {
                               sum.add(columns, staged[round * Depth + step].scale);
                             } else if (const int i = round + step * rounds; i < count) {
                               output.store(bag.output_element(first + i) + own.column,
                                            own.columns_left, floats_of<n>(columns));
                             }
                           });
    }
  }
  if (Pools && own.columns_left > 0) {
    output.store(bag.output_element(0) + own.column, own.columns_left, sum);
  }
  if (blockIdx.x + 1 == gridDim.x) {
    gpu::wait_for_previous_kernel();  // so that this kernel cannot be the first to end
  }
}

// Nine blocks leave a thread 56 registers. Zipf ids gain more from blocks than from registers.
template <class Rows, bool HasOneBatch>
auto staged_kernel(const Request& request, const BagGrid& grid) {
  return request.pooling == Pooling::none ? pool_staged<Rows, HasOneBatch, false, shallow_round, 9>
         : grid.has_short_bags()          ? pool_staged<Rows, HasOneBatch, true, shallow_round, 1>
                                          : pool_staged<Rows, HasOneBatch, true, deep_round, 9>;
}

void launch_staged(const Tables& tables, const Request& request, Elements output, bool begins_early,
                   Stream stream) {
  with_rows(tables, [&]<class Rows>(Rows rows) {
    const BagGrid grid(tables, request, divide_up(tables.largest_stride, Rows::columns_per_thread));
    const auto kernel = request.starts == nullptr ? staged_kernel<Rows, true>(request, grid)
                                                  : staged_kernel<Rows, false>(request, grid);
    const gpu::Launch launch = grid.launch(grid.group_size() * staged_per_thread, stream);
    const Dense<Rows::columns_per_thread> dense(output, tables);
    if (begins_early) {
      gpu::launch_early(kernel, launch, rows, tables, request, dense, grid.mean_length);
    } else {
      gpu::launch(kernel, launch, rows, tables, request, dense, grid.mean_length);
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
