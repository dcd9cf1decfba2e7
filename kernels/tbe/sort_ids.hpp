// The first step of the backward pass: a stable sort of the ids by row, which brings the
// occurrences of each row together.
#pragma once

#include <algorithm>
#include <cstddef>

#include "kernels/tbe/model.hpp"

namespace gpubench::tbe {

// The parts of the backward pass's scratch memory.
struct Workspace {
  Workspace(const Tables& tables, int id_count, void* scratch);

  Key* keys;
  int* sources;
  int* bags;
  Key* sorted_keys;
  int* sorted_sources;
  float* bag_squares = nullptr;  // of each bag's gradient, summed; null unless they were asked for
  float* bag_squares_storage;
  float* partial_sums;
  void* sort_memory;
  std::size_t sort_bytes;
  std::size_t total_bytes;
};

// The value that is sorted with each key is the id's source. That is the number of its bag, if the
// bag alone determines its gradient. Otherwise it is its position, and Workspace::bags has its bag.
GPUBENCH_HOST_DEVICE inline bool sources_are_positions(const Request& request) {
  return request.weights != nullptr || request.pooling == Pooling::none;
}

// The smallest thread group of the backward pass, in threads.
inline constexpr int min_group_size = 8;

// How many sorted ids a block of the tuned pass takes: the more, the wider its partial sums are.
inline int window_size_for(const Tables& tables) {
  return std::clamp(tables.largest_stride / 2, 128, 1024);
}

inline bool uses_bag_squares(const Optimizer& optimizer) {
  return optimizer.method == Method::rowwise_adagrad && optimizer.decay != Decay::l2;
}

// Fills the workspace's keys, sources and bags. Also fills bag_squares if `gradient` has data, the
// request is pooled, and there are no more bags than ids.
void list_keys(const Tables& tables, const Request& request, Elements gradient,
               Workspace& workspace, Stream stream);

// Fills bag_squares alone, under the same conditions.
void sum_bag_squares(const Tables& tables, const Request& request, Elements gradient,
                     Workspace& workspace, Stream stream);

// All three point the workspace's sorted lists at the result.
void sort_by_library(const Tables& tables, int id_count, Workspace& workspace, Stream stream);
void sort_fastest(const Tables& tables, int id_count, Workspace& workspace, Stream stream);

// Takes half of each multiprocessor, and lets a kernel that is launched early have the rest.
bool can_sort_beside_next_kernel(int id_count);
void sort_beside_next_kernel(const Tables& tables, int id_count, Workspace& workspace,
                             Stream stream);

}  // namespace gpubench::tbe
