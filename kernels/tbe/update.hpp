// What the backward kernels share: finding an id's gradient, and one step of the optimizer.
#pragma once

#include "kernels/tbe/bags.hpp"
#include "kernels/tbe/groups.hpp"
#include "kernels/tbe/rows.hpp"
#include "kernels/tbe/sort_ids.hpp"

namespace gpubench::tbe {

// One call's arguments, and the steps that its kernels take with them.
template <class Rows>
struct BackwardPass {
  static constexpr int n = Rows::columns_per_thread;

  Rows rows;
  Tables tables;
  Request request;
  Dense<n> gradient;
  Optimizer optimizer;
  Workspace workspace;

  dim3 block() const {
    return block_for(std::max(min_group_size, divide_up(tables.largest_stride, n)));
  }

  __device__ static int thread_column() { return rank_in_group() * n; }

  __device__ int bag_at(int index) const {
    const int source = workspace.sorted_sources[index];
    return sources_are_positions(request) ? workspace.bags[source] : source;
  }

  // The gradient of the id at this index in the sorted order.
  __device__ ScaledRow term_at(int index) const {
    const int source = workspace.sorted_sources[index];
    const Bag bag(tables, request, bag_at(index));
    return {bag.output_element(source), no_slot, bag.scale(source)};
  }

  __device__ float state_of(Key key) const { return is_rowwise() ? optimizer.state[key] : 0.0F; }

  __device__ bool is_rowwise() const { return optimizer.method == Method::rowwise_adagrad; }

  // Adds a gradient with this sum of squares to row-wise Adagrad's state, and returns the row's
  // rate.
  __device__ float advance_rowwise_state(Key key, int dim, float state, float squares,
                                         bool stores_state) const {
    state += __fdividef(squares, static_cast<float>(dim));
    if (stores_state) {
      optimizer.state[key] = state;
    }
    return adagrad_rate(optimizer, state);
  }

  // Updates this thread's columns of a row, whose gradient is row.scale times `gradients`. L2
  // decay must be part of those already. The row's padding keeps its values.
  template <class Columns, class Gradients>
  __device__ void step(const ScaledRow& row, int columns_left, float rate, const Columns& columns,
                       const Gradients& gradients) const {
    Floats<n> weights = floats_of<n>(columns);
    if (optimizer.decay == Decay::decoupled) {
#pragma unroll
      for (int i = 0; i < n; ++i) {
        weights.values[i] *= i < columns_left ? decay_factor(optimizer) : 1.0F;
      }
    }
    if (optimizer.method == Method::adagrad) {
      float* const state_at = optimizer.state + row.element + thread_column();
      Floats<n> states = floats_of<n>(Pack<float, n>::load(state_at));
#pragma unroll
      for (int i = 0; i < n; ++i) {
        const float scaled = row.scale * gradients[i];
        states.values[i] = fmaf(scaled, scaled, states[i]);
        weights.values[i] -= adagrad_rate(optimizer, states[i]) * scaled;
      }
      store_rounded(state_at, states);
    } else {
      weights.add(gradients, -rate * row.scale);
    }
    rows.store(row, thread_column(), weights, optimizer.rounding);
  }

  // The whole group updates a row. Each thread that has columns in it gets their gradient from
  // sum_of(columns_left), which runs while the row is being loaded.
  template <class SumOf>
  __device__ void update(const Table& table, Key key, SumOf sum_of) const {
    const int columns_left = table.dim - thread_column();
    const ScaledRow row = locate(rows, table, key);
    const float state = state_of(key);
    decltype(rows.load(row, 0)) columns{};
    Floats<n> sum;
    if (columns_left > 0) {
      columns = rows.load(row, thread_column());
      sum = sum_of(columns_left);
    }
    if (optimizer.decay == Decay::l2) {
#pragma unroll
      for (int i = 0; i < n; ++i) {
        sum.values[i] += i < columns_left ? optimizer.weight_decay * columns[i] : 0.0F;
      }
    }
    sync_group();  // all have read the state
    const float rate =
        is_rowwise() ? advance_rowwise_state(key, table.dim, state, group_sum(sum.sum_of_squares()),
                                             rank_in_group() == 0)
                     : optimizer.rate;
    if (columns_left > 0) {
      step(row, columns_left, rate, columns, sum);
    }
  }
};

// Calls launch(the BackwardPass for these arguments).
void with_backward_pass(const Tables& tables, const Request& request, Elements gradient,
                        const Optimizer& optimizer, const Workspace& workspace,
                        const auto& launch) {
  with_rows(tables, [&]<class Rows>(Rows rows) {
    launch(BackwardPass<Rows>{rows, tables, request, {gradient, tables}, optimizer, workspace});
  });
  gpu::check_launch("launching the backward pass");
}

}  // namespace gpubench::tbe
