// Brings the occurrences of each row together, in the order of the request.
#pragma once

#include <algorithm>
#include <cstddef>

#include "kernels/tbe/model.hpp"

namespace gpubench::tbe {

// The backward pass's scratch memory, cut up.
struct Workspace {
  Workspace(const Tables& tables, int id_count, void* scratch);

  Key* keys;
  int* sources;
  int* bags;
  Key* sorted_keys;
  int* sorted_sources;
  float* bag_squares = nullptr;  // of each bag's gradient, summed; null unless they were asked for
  float* room_for_squares;
  float* partial_sums;
  void* sort_memory;
  std::size_t sort_bytes;
  std::size_t total_bytes;
};

// An id's source is the number of its bag if that says all about its gradient, and else its
// position, whose bag is in Workspace::bags.
GPUBENCH_HOST_DEVICE inline bool sources_are_positions(const Request& request) {
  return request.weights != nullptr || request.pooling == Pooling::none;
}

// The smallest team of the backward pass, in threads.
inline constexpr int smallest_team = 8;

// How many sorted ids a block of the tuned pass takes: the more, the wider its partial sums are.
inline int window_for(const Tables& tables) {
  return std::clamp(tables.largest_stride / 2, 128, 1024);
}

// Fills the workspace's keys, sources and bags; and its bag_squares, if `gradient` has data and a
// bag has one row of it, and the bags are no more than the ids.
void list_keys(const Tables& tables, const Request& request, Elements gradient,
               Workspace& workspace, Stream stream);

// Both point the workspace's sorted lists at the result.
void sort_by_library(const Tables& tables, int id_count, Workspace& workspace, Stream stream);
void sort_quickest(const Tables& tables, int id_count, Workspace& workspace, Stream stream);

}  // namespace gpubench::tbe
