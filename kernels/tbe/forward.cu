// A team owns some columns of a bag, and reads those of each of its rows once.
#include "kernels/tbe/bags.hpp"
#include "kernels/tbe/rows.hpp"
#include "kernels/tbe/tbe.hpp"
#include "kernels/tbe/teams.hpp"

namespace gpubench::tbe {
namespace {

template <class Rows>
__global__ void pool_one_by_one(Rows rows, Tables tables, Request request,
                                Dense<Rows::piece_size> output) {
  constexpr int n = Rows::piece_size;
  if (team_number() >= bag_count(tables, request)) {
    return;
  }
  const Bag bag(tables, request, team_number());
  for (int column = team_member() * n; column < bag.table.dim; column += team_size() * n) {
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

// Small, since shared memory is taken from L1, where the hot rows are.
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

// Flight f takes the window's ids f, f + flights, and so on: hot rows tend to lie together, and a
// flight of those alone would leave DRAM idle. Spare places repeat a row with a scale of 0.
template <int Depth, class Rows>
__device__ void stage_window(const Rows& rows, const Request& request, const Bag& bag, int first,
                             int count, StagedRow* staged) {
  const int flights = divide_up(count, Depth);
  const auto index_at = [&](int place) { return place / Depth + place % Depth * flights; };
  share_window(
      flights * Depth,
      [&](int place) { return id_at(request, first + min(index_at(place), count - 1)); },
      [&](int place, std::int64_t id) {
        const Key key = bag.key_of(id);
        const int slot = rows.slot_of(key);
        staged[place] = {slot == no_slot ? static_cast<int>(key - bag.table.first_key) : ~slot,
                         index_at(place) < count ? bag.scale(first + index_at(place)) : 0.0F};
      });
  sync_team();
}

// Sends for the ids before the offsets say where they are: right if all bags are equally long.
__device__ void prefetch_ids(const Request& request, int mean_length) {
  constexpr int ids_per_step = 8;
  const std::int64_t position =
      std::int64_t{team_number()} * mean_length + std::int64_t{team_member()} * ids_per_step;
  if (team_member() * ids_per_step < mean_length && position < request.id_count) {
    gpu::prefetch(static_cast<const char*>(request.ids) + position * (request.is_wide ? 8 : 4));
  }
}

// The team first finds a window of rows together, so that no load of a row waits for an id.
template <class Rows, bool Pools, int Depth, int Blocks>
__global__ void __launch_bounds__(block_threads, gpu::resident_blocks(Blocks))
    pool_staged(Rows rows, Tables tables, Request request, Dense<Rows::piece_size> output,
                int mean_length) {
  constexpr int n = Rows::piece_size;
  prefetch_ids(request, mean_length);
  const bool has_bag = team_number() < bag_count(tables, request);
  const Bag bag(tables, request, has_bag ? team_number() : 0);
  const int column = (static_cast<int>(blockIdx.y) * team_size() + team_member()) * n;
  const int wanted = has_bag ? bag.table.dim - column : 0;
  const int end = has_bag && wanted + team_member() * n > 0 ? bag.end : bag.begin;
  auto* const staged = team_stage<StagedRow>();
  int count = min(team_window(), end - bag.begin);
  stage_window<Depth>(rows, request, bag, bag.begin, count, staged);
  const ReadPolicy policy(
      !teams_share_an_id(team_member() < count ? staged[team_member()].id_or_slot : -1));
  Floats<n> sum;
  for (int first = bag.begin; first < end; first += team_window()) {
    if (first > bag.begin) {
      count = min(team_window(), end - first);
      sync_team();
      stage_window<Depth>(rows, request, bag, first, count, staged);
    }
    const int flights = wanted > 0 ? divide_up(count, Depth) : 0;
    const auto load = [&](int place) {
      return rows.load(row_of<Rows>(staged[place], bag.table), column, policy);
    };
#pragma unroll 1
    for (int flight = 0; flight < flights; ++flight) {
      in_one_flight<Depth>([&](int step) { return load(flight * Depth + step); },
                           [&](int step, const auto& piece) {
                             if constexpr (Pools) {
                               sum.add(piece, staged[flight * Depth + step].scale);
                             } else if (const int i = flight + step * flights; i < count) {
                               output.store(bag.output_element(first + i) + column, wanted,
                                            floats_of<n>(piece));
                             }
                           });
    }
  }
  if (Pools && wanted > 0) {
    output.store(bag.output_element(0) + column, wanted, sum);
  }
}

}  // namespace

void forward_plain(const Tables& tables, const Request& request, Elements output, Stream stream) {
  const dim3 block = block_for(gpu::limits().warp_size);
  with_rows(tables, [&]<class Rows>(Rows rows) {
    pool_one_by_one<<<blocks_for(bag_count(tables, request), block), block, 0, stream>>>(
        rows, tables, request, Dense<Rows::piece_size>(output, tables));
  });
  gpu::check_launch("launching the forward pass");
}

void forward_tuned(const Tables& tables, const Request& request, Elements output, Stream stream) {
  with_rows(tables, [&]<class Rows>(Rows rows) {
    const int pieces = divide_up(tables.largest_stride, Rows::piece_size);
    const dim3 block = block_for(std::clamp(pieces, 4, 32));
    const dim3 grid(blocks_for(bag_count(tables, request), block),
                    divide_up(pieces, static_cast<int>(block.x)));
    const int mean_length = request.id_count / bag_count(tables, request);
    const auto kernel = request.pooling == Pooling::none ? pool_staged<Rows, false, 2, 1>
                        : mean_length < 5                ? pool_staged<Rows, true, 2, 1>
                                                         : pool_staged<Rows, true, 8, 9>;
    kernel<<<grid, block, stage_bytes<StagedRow>(block), stream>>>(
        rows, tables, request, Dense<Rows::piece_size>(output, tables), mean_length);
  });
  gpu::check_launch("launching the forward pass");
}

}  // namespace gpubench::tbe
