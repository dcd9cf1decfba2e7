// The kernels among which the public functions choose. All need a shape with elements.
#pragma once

#include <cstddef>

#include "kernels/softmax/softmax.hpp"

namespace gpubench::softmax {

// A row in the registers of one thread group. It must have at most 1024 * packs_per_thread packs.
template <class T>
void in_one_group(const T* x, T* y, Shape shape, int packs_per_thread, Stream stream);

// Several rows of up to 512 in the shared memory of a block, at any alignment.
template <class T>
void in_shared_memory(const T* x, T* y, Shape shape, Stream stream);

struct BlocksPlan {
  int packs_per_thread;
  int threads;              // whole warps
  int read_attempts = 512;  // before a block stops waiting for the others
};

// A row in the registers of several blocks, which exchange their sums through scratch memory.
template <class T>
void in_blocks(const T* x, T* y, Shape shape, BlocksPlan plan, void* scratch, Stream stream);

struct ClusterPlan {
  int blocks;   // from 2 to max_cluster_blocks()
  int threads;  // whole warps, up to 512, with at most 128 packs for each
};

// An upper bound on the shared memory that a cluster's block needs besides its slice.
inline constexpr std::size_t cluster_overhead_bytes = 2048;

// The most blocks in a cluster that in_cluster() can use on this GPU with this build; 0 if none.
int max_cluster_blocks();

// A row in the shared memory of one thread block cluster.
template <class T>
void in_cluster(const T* x, T* y, Shape shape, ClusterPlan plan, Stream stream);

// Rows of any length, read twice.
template <class T>
void in_two_launches(const T* x, T* y, Shape shape, int slices, void* scratch, Stream stream);

// In the two below, `softmax` is where to take the probabilities from, or null to compute them.
// Blocks have whole warps, up to this many threads.
inline constexpr int max_top_k_threads = 512;

// Top-k of a row of up to 8192 in the shared memory of a block.
template <class T>
void top_k_in_shared_memory(const T* x, const T* softmax, TopK top, Shape shape, int threads,
                            Stream stream);

inline constexpr int min_segment_packs = 4;

struct SegmentsPlan {
  int threads;
  int segment_packs;  // a power of two that cuts each row into more than k, and about 8192 at most
  int shared_rows = 0;  // the batch's last rows, each of which has several blocks
  int blocks = 1;
};

// Top-k by the maxima of a row's segments. Blocks that share a row need scratch memory.
template <class T>
void top_k_by_segments(const T* x, const T* softmax, TopK top, Shape shape, SegmentsPlan plan,
                       void* scratch, Stream stream);

std::size_t top_k_scratch_bytes(Shape shape);

}  // namespace gpubench::softmax
