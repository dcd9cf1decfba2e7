// What the backward kernels share: finding an id's gradient, and one step of the optimizer.
#pragma once

#include "kernels/tbe/bags.hpp"
#include "kernels/tbe/grouping.hpp"
#include "kernels/tbe/rows.hpp"
#include "kernels/tbe/teams.hpp"

namespace gpubench::tbe {

// One call's arguments.
template <class Rows>
struct Pass {
  static constexpr int n = Rows::piece_size;

  Rows rows;
  Tables tables;
  Request request;
  Dense<n> gradient;
  Optimizer optimizer;
  Workspace workspace;

  dim3 block() const {
    return block_for(std::max(smallest_team, divide_up(tables.largest_stride, n)));
  }

  __device__ static int own_column() { return team_member() * n; }

  __device__ int bag_at(int place) const {
    const int source = workspace.sorted_sources[place];
    return sources_are_positions(request) ? workspace.bags[source] : source;
  }

  // The gradient of the id at this place in the sorted order.
  __device__ ScaledRow term_at(int place) const {
    const int source = workspace.sorted_sources[place];
    const Bag bag(tables, request, bag_at(place));
    return {bag.output_element(source), no_slot, bag.scale(source)};
  }

  __device__ float state_of(Key key) const { return is_rowwise() ? optimizer.state[key] : 0.0F; }

  __device__ bool is_rowwise() const { return optimizer.method == Method::rowwise_adagrad; }

  // Row-wise Adagrad's rate for a row whose gradient has this sum of squares.
  __device__ float advance(Key key, int dim, float state, float squares, bool stores_state) const {
    state += __fdividef(squares, static_cast<float>(dim));
    if (stores_state) {
      optimizer.state[key] = state;
    }
    return adagrad_rate(optimizer, state);
  }

  // Updates this thread's piece of a row, whose gradient is row.scale times `slopes`.
  template <class Piece, class Slopes>
  __device__ void step(const ScaledRow& row, float rate, const Piece& piece,
                       const Slopes& slopes) const {
    Floats<n> moved = floats_of<n>(piece);
    if (optimizer.method == Method::adagrad) {
      float* const held = optimizer.state + row.element + own_column();
      Floats<n> states = floats_of<n>(Packed<float, n>::load(held));
#pragma unroll
      for (int i = 0; i < n; ++i) {
        const float slope = row.scale * slopes[i];
        states.values[i] = fmaf(slope, slope, states[i]);
        moved.values[i] -= adagrad_rate(optimizer, states[i]) * slope;
      }
      store_packed(held, states);
    } else {
      moved.add(slopes, -rate * row.scale);
    }
    rows.store(row, own_column(), moved, optimizer.rounding);
  }

  // The whole team updates a row by sum_of(columns from this thread's on), which is called only
  // where there are any, while the row is on its way.
  template <class SumOf>
  __device__ void update(const Table& table, Key key, SumOf sum_of) const {
    const int wanted = table.dim - own_column();
    const ScaledRow row = locate(rows, table, key);
    const float state = state_of(key);
    decltype(rows.load(row, 0)) piece{};
    Floats<n> sum;
    if (wanted > 0) {
      piece = rows.load(row, own_column());
      sum = sum_of(wanted);
    }
    sync_team();  // all have read the state
    const float rate = is_rowwise() ? advance(key, table.dim, state, team_sum(sum.sum_of_squares()),
                                              team_member() == 0)
                                    : optimizer.rate;
    if (wanted > 0) {
      step(row, rate, piece, sum);
    }
  }
};

// Calls launch(the Pass for these arguments), unless there are no ids.
void with_pass(const Tables& tables, const Request& request, Elements gradient,
               const Optimizer& optimizer, void* scratch, const auto& launch) {
  if (request.id_count == 0) {
    return;
  }
  const Workspace workspace(tables, request.id_count, scratch);
  with_rows(tables, [&]<class Rows>(Rows rows) {
    launch(Pass<Rows>{rows, tables, request, {gradient, tables}, optimizer, workspace});
  });
  gpu::check_launch("launching the backward pass");
}

}  // namespace gpubench::tbe
