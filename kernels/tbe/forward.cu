// A thread group owns some columns of a bag, and reads those columns of each of the bag's rows
// once.
#include <algorithm>

#include "kernels/tbe/bags.hpp"
#include "kernels/tbe/groups.hpp"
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

// Kept small, since shared memory is taken from L1, where the hot rows are.
struct alignas(8) StagedRow {
  int id_or_slot;  // a slot as its complement
  float scale;
};

template <class Rows>
__device__ ScaledRow row_of(StagedRow staged, const Table& table) {
  const bool is_cached = std::is_same_v<Rows, CachedRows> && staged.id_or_slot < 0;
  const auto offset =
      std::uint64_t{static_cast<unsigned>(staged.id_or_slot)} * static_cast<unsigned>(table.stride);
  return {table.first_element + static_cast<std::int64_t>(offset),
          is_cached ? ~staged.id_or_slot : no_slot, staged.scale};
}

// Lists the rows of `count` ids in shared memory, to be loaded in rounds of Depth. Round r takes
// the ids r, r + rounds, and so on: hot rows tend to lie together, and a round of those alone would
// leave DRAM idle. Spare entries repeat a row with a scale of 0.
template <int Depth, class Rows>
__device__ void stage_rows(const Rows& rows, const Request& request, const Bag& bag, int first,
                           int count, StagedRow* staged) {
  const int rounds = divide_up(count, Depth);
  const auto id_index = [&](int entry) { return entry / Depth + entry % Depth * rounds; };
  group_load_then_use(
      rounds * Depth,
      [&](int entry) { return id_at(request, first + min(id_index(entry), count - 1)); },
      [&](int entry, std::int64_t id) {
        const Key key = bag.key_of(id);
        const int slot = rows.slot_of(key);
        staged[entry] = {slot == no_slot ? static_cast<int>(key - bag.table.first_key) : ~slot,
                         id_index(entry) < count ? bag.scale(first + id_index(entry)) : 0.0F};
      });
  sync_group();
}

// Prefetches the bag's ids before its offset has arrived, guessing that all bags are equally long.
__device__ void prefetch_ids(const Request& request, int mean_length) {
  constexpr int ids_per_step = 8;
  const std::int64_t position =
      std::int64_t{group_index()} * mean_length + std::int64_t{rank_in_group()} * ids_per_step;
  if (rank_in_group() * ids_per_step < mean_length && position < request.id_count) {
    gpu::prefetch(static_cast<const char*>(request.ids) + position * (request.is_wide ? 8 : 4));
  }
}

// The group first stages its rows' addresses, so that no load of a row waits for the load of an id.
template <class Rows, bool Pools, int Depth, int Blocks>
__global__ void __launch_bounds__(block_threads, gpu::resident_blocks(Blocks))
    pool_staged(Rows rows, Tables tables, Request request, Dense<Rows::columns_per_thread> output,
                int mean_length) {
  constexpr int n = Rows::columns_per_thread;
  prefetch_ids(request, mean_length);
  const bool has_bag = group_index() < bag_count(tables, request);
  const Bag bag(tables, request, has_bag ? group_index() : 0);
  const int column = (static_cast<int>(blockIdx.y) * group_size() + rank_in_group()) * n;
  const int columns_left = has_bag ? bag.table.dim - column : 0;
  const int end = has_bag && columns_left + rank_in_group() * n > 0 ? bag.end : bag.begin;
  auto* const staged = group_stage<StagedRow>();
  int count = min(stage_size(), end - bag.begin);
  stage_rows<Depth>(rows, request, bag, bag.begin, count, staged);
  const ReadPolicy policy(
      !groups_share_an_id(rank_in_group() < count ? staged[rank_in_group()].id_or_slot : -1));
  Floats<n> sum;
  for (int first = bag.begin; first < end; first += stage_size()) {
    if (first > bag.begin) {
      count = min(stage_size(), end - first);
      sync_group();
      stage_rows<Depth>(rows, request, bag, first, count, staged);
    }
    const int rounds = columns_left > 0 ? divide_up(count, Depth) : 0;
    const auto load = [&](int entry) {
      return rows.load(row_of<Rows>(staged[entry], bag.table), column, policy);
    };
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
      load_then_use<Depth>([&](int step) { return load(round * Depth + step); },
                           [&](int step, const auto& columns) {
                             if constexpr (Pools) {
                               sum.add(columns, staged[round * Depth + step].scale);
                             } else if (const int i = round + step * rounds; i < count) {
                               output.store(bag.output_element(first + i) + column, columns_left,
                                            floats_of<n>(columns));
                             }
                           });
    }
  }
  if (Pools && columns_left > 0) {
    output.store(bag.output_element(0) + column, columns_left, sum);
  }
}

}  // namespace

void forward_plain(const Tables& tables, const Request& request, Elements output, Stream stream) {
  const dim3 block = block_for(gpu::limits().warp_size);
  with_rows(tables, [&]<class Rows>(Rows rows) {
    pool_one_by_one<<<blocks_for_groups(bag_count(tables, request), block), block, 0, stream>>>(
        rows, tables, request, Dense<Rows::columns_per_thread>(output, tables));
  });
  gpu::check_launch("launching the forward pass");
}

void forward_tuned(const Tables& tables, const Request& request, Elements output, Stream stream) {
  with_rows(tables, [&]<class Rows>(Rows rows) {
    const int threads_per_row = divide_up(tables.largest_stride, Rows::columns_per_thread);
    const dim3 block = block_for(std::clamp(threads_per_row, 4, 32));
    const dim3 grid(blocks_for_groups(bag_count(tables, request), block),
                    divide_up(threads_per_row, static_cast<int>(block.x)));
    const int mean_length = request.id_count / bag_count(tables, request);
    const auto kernel = request.pooling == Pooling::none ? pool_staged<Rows, false, 2, 1>
                        : mean_length < 5                ? pool_staged<Rows, true, 2, 1>
                                                         : pool_staged<Rows, true, 8, 9>;
    kernel<<<grid, block, stage_bytes<StagedRow>(block), stream>>>(
        rows, tables, request, Dense<Rows::columns_per_thread>(output, tables), mean_length);
  });
  gpu::check_launch("launching the forward pass");
}

}  // namespace gpubench::tbe
