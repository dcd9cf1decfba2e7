// Passes by a thread group over a span of a row in global memory, with four 16-byte loads in flight
// per thread. Each returns the calling thread's part of the result; `edge` is from Row::edge_of().
#pragma once

#include "kernels/softmax/partial.hpp"
#include "kernels/softmax/row.hpp"

namespace gpubench::softmax {

inline constexpr int pass_packs = 4;

template <class T, class Visit>
__device__ void for_each_tile(const Row<T>& row, Span span, Visit visit) {
  const auto stride = static_cast<int>(blockDim.x);
#pragma unroll 1
  for (int first = span.begin + static_cast<int>(threadIdx.x); first < span.end;
       first += pass_packs * stride) {
    visit(row.template load<pass_packs>(span, first, stride), first);
  }
}

template <class T>
__device__ float max_pass(const Row<T>& row, Span span, int edge) {
  float max = row.load_edge(edge);
  for_each_tile(row, span, [&](const auto& tile, int) { max = fmaxf(max, tile.max()); });
  return max;
}

template <class T>
__device__ Partial sum_pass(const Row<T>& row, Span span, int edge, float max) {
  RunningPartial running(max, row.load_edge(edge));
  for_each_tile(row, span, [&](const auto& tile, int) { running.add(tile); });
  return running.result();
}

template <class T>
__device__ Partial online_pass(const Row<T>& row, Span span, int edge) {
  const float edge_value = row.load_edge(edge);
  RunningPartial running(edge_value, edge_value);
  for_each_tile(row, span, [&](const auto& tile, int) {
    running.raise_max(tile.max());
    running.add(tile);
  });
  return running.result();
}

template <class T>
__device__ void write_pass(const Row<T>& row, Span span, int edge, Partial total, T* y) {
  const Probability probability(total);
  for_each_tile(row, span, [&](const auto& tile, int first) {
    row.store(y, tile, span, first, static_cast<int>(blockDim.x), probability);
  });
  row.store_edge(y, edge, probability(row.load_edge(edge)));
}

}  // namespace gpubench::softmax
