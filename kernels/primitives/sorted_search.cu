// lower_bound, upper_bound and binary_search. Each lane has one needle at a time.
//
// For many needles, one launch builds the index of search_tree.hpp. In the second, a lane searches
// the root in shared memory, and four lanes together read one node of each further level. In the
// needle's segment, its distance from the keys at both ends suggests which node to read first.
//
// For few needles or few keys, a single launch takes its root straight from the keys.
#include <algorithm>
#include <type_traits>

#include "kernels/common/partition_point.hpp"
#include "kernels/primitives/search_tree.hpp"
#include "kernels/primitives/workspace_layout.hpp"

namespace gpubench::primitives {
namespace {

constexpr int index_threads = 256;
constexpr int tree_threads = 1024;
constexpr int direct_threads = 256;
constexpr unsigned min_root_size = 1024;
constexpr std::size_t max_root_bytes = 64 << 10;
constexpr int node_lanes = node_bytes / pack_bytes;
constexpr unsigned no_node = ~0U;

enum class Answer { lower_bound, upper_bound, presence };

template <class T>
struct Needles {
  const T* keys;
  std::int64_t count;
  Answer answer;
  void* out;

  // Whether `key` lies before the needle's bound.
  __device__ bool is_before(T key, T needle) const {
    return answer == Answer::upper_bound ? !(needle < key) : key < needle;
  }

  // The needle's bound, which is known to lie from `low` to `high`.
  __device__ std::int64_t bisect(const T* sorted, std::int64_t low, std::int64_t high,
                                 T needle) const {
    return partition_point(low, high, [&](std::int64_t i) { return is_before(sorted[i], needle); });
  }

  __device__ void write(std::int64_t i, T needle, std::int64_t bound, const T* sorted,
                        std::int64_t n) const {
    if (answer == Answer::presence) {
      static_cast<std::uint8_t*>(out)[i] = bound < n && sorted[bound] == needle ? 1 : 0;
    } else {
      static_cast<std::int64_t*>(out)[i] = bound;
    }
  }
};

// Sorted keys in shared memory. They are padded, or the first steps of all searches would read the
// same bank.
template <class T>
class Root {
 public:
  static std::size_t bytes(unsigned size) { return sizeof(T) * slot(size); }

  // By the whole block. It ends in a barrier.
  template <class KeyAt>
  __device__ Root(unsigned size, KeyAt key_at) : size_(size) {
#pragma unroll 4
    for (unsigned i = threadIdx.x; i < size; i += blockDim.x) {
      gpu::dynamic_shared_memory<T>()[slot(i)] = key_at(i);
    }
    __syncthreads();
  }

  __device__ unsigned count_before(const Needles<T>& needles, T needle) const {
    return partition_point(0U, size_, [&](unsigned i) {
      return needles.is_before(gpu::dynamic_shared_memory<T>()[slot(i)], needle);
    });
  }

 private:
  GPUBENCH_HOST_DEVICE static unsigned slot(unsigned i) { return i + i / 32; }

  unsigned size_;
};

// The needles of a group of node_lanes lanes, which read the nodes of all of them together.
template <class T>
class NeedleGroup {
 public:
  __device__ NeedleGroup(const Needles<T>& needles, T needle) : needles_(needles) {
#pragma unroll
    for (int member = 0; member < node_lanes; ++member) {
      of_members_[member] = from_member(needle, member);
    }
  }

  // How many keys of node number `node` lie before this lane's bound. The whole warp calls it; a
  // lane with nothing to read passes no_node.
  __device__ unsigned count_before(const T* nodes, unsigned node) const {
    const int own = gpu::own_lane() % node_lanes;
    Pack<T> packs[node_lanes] = {};
#pragma unroll
    for (int member = 0; member < node_lanes; ++member) {
      if (const unsigned wanted = from_member(node, member); wanted != no_node) {
        packs[member] =
            Pack<T>::load(nodes + (std::int64_t{wanted} * node_lanes + own) * Pack<T>::size);
      }
    }
    unsigned counts = 0;  // a byte for each member
#pragma unroll
    for (int member = 0; member < node_lanes; ++member) {
#pragma unroll
      for (int i = 0; i < Pack<T>::size; ++i) {
        counts += needles_.is_before(packs[member][i], of_members_[member]) ? 1U << 8 * member : 0;
      }
    }
    counts = gpu::warp_reduce(counts, [](unsigned a, unsigned b) { return a + b; }, node_lanes);
    return counts >> 8 * own & 0xff;
  }

 private:
  template <class Value>
  __device__ static Value from_member(Value value, int member) {
    return gpu::shuffle(value, gpu::own_lane() / node_lanes * node_lanes + member);
  }

  const Needles<T>& needles_;
  T of_members_[node_lanes];
};

// The node of a segment in which the needle would lie, were its keys spread evenly.
template <class T>
__device__ unsigned likely_node(T before_segment, T needle, T last_key) {
  const auto distance_to = [&](T key) {
    if constexpr (std::is_integral_v<T>) {
      using Bits = std::make_unsigned_t<T>;
      return static_cast<float>(static_cast<Bits>(key) - static_cast<Bits>(before_segment));
    } else {
      return key - before_segment;
    }
  };
  unsigned node = 0;
#pragma unroll
  for (int next = 1; next < segment_nodes; ++next) {
    const float share = static_cast<float>(next) / segment_nodes;
    node += distance_to(needle) > share * distance_to(last_key) ? 1 : 0;
  }
  return node;
}

// The whole warp calls it.
template <class T>
__device__ std::int64_t bound_in_segment(const SearchTree<T>& tree, const Needles<T>& needles,
                                         const NeedleGroup<T>& group, unsigned segment, T needle) {
  unsigned first = segment * segment_nodes;
  unsigned last = first + segment_nodes - 1;
  unsigned node = no_node;
  std::int64_t bound = 0;
  if (segment > 0 && segment < tree.samples) {
    node = first + likely_node(tree.entries[segment - 1], needle, tree.entries[segment]);
  } else {  // its nodes may reach past the keys
    bound = needles.bisect(tree.keys, std::max<std::int64_t>(tree.first_key_of(first), 0),
                           std::min(tree.first_key_of(last + 1), tree.n), needle);
  }
  while (gpu::ballot(node != no_node) != 0) {
    const unsigned count = group.count_before(tree.keys + tree.first_key_of(0), node);
    if (node == no_node) {
      continue;
    }
    bound = tree.first_key_of(node) + count;
    if (count == 0 && node > first) {
      last = --node;
    } else if (count == SearchTree<T>::node_keys && node < last) {
      first = ++node;
    } else {
      node = no_node;
    }
  }
  return bound;
}

template <class T>
__global__ void __launch_bounds__(index_threads) index_kernel(SearchTree<T> tree) {
  gpu::let_next_kernel_begin();
  if (const unsigned entry = blockIdx.x * index_threads + threadIdx.x; entry < tree.entry_count()) {
    tree.entries[entry] = tree.entry_value(entry);
  }
}

template <class T>
__global__ void __launch_bounds__(tree_threads, 1)
    tree_search_kernel(SearchTree<T> tree, Needles<T> needles) {
  gpu::wait_for_previous_kernel();
  const Root<T> root(tree.size_of(tree.root_level),
                     [&](unsigned i) { return tree.entries[tree.root_start + i]; });
  const std::int64_t stride = std::int64_t{tree_threads} * gridDim.x;
  for (std::int64_t i = std::int64_t{tree_threads} * blockIdx.x + thread_index();
       i - gpu::own_lane() < needles.count; i += stride) {
    const T needle = needles.keys[std::min(i, needles.count - 1)];
    const NeedleGroup<T> group(needles, needle);
    unsigned before = root.count_before(needles, needle);
    const T* entries = tree.entries + tree.root_start;
    for (int level = tree.root_level - 1; level >= 0; --level) {
      entries -= tree.padded_size_of(level);
      before = before * SearchTree<T>::node_keys + group.count_before(entries, before);
      before = std::min(before, tree.size_of(level));  // an upper bound may count the padding
    }
    const std::int64_t bound = bound_in_segment(tree, needles, group, before, needle);
    if (i < needles.count) {
      needles.write(i, needle, bound, tree.keys, tree.n);
    }
  }
}

// The root holds the last key of every `stride`.
template <class T>
__global__ void __launch_bounds__(direct_threads)
    direct_search_kernel(const T* sorted, std::int64_t n, std::int64_t stride, Needles<T> needles) {
  const Root<T> root(static_cast<unsigned>(n / stride),
                     [&](unsigned i) { return sorted[(i + 1) * stride - 1]; });
  for (std::int64_t i = std::int64_t{direct_threads} * blockIdx.x + thread_index();
       i < needles.count; i += std::int64_t{direct_threads} * gridDim.x) {
    const T needle = needles.keys[i];
    const std::int64_t first = root.count_before(needles, needle) * stride;
    const std::int64_t bound =
        needles.bisect(sorted, first, std::min(first + stride - 1, n), needle);
    needles.write(i, needle, bound, sorted, n);
  }
}

template <class T>
bool has_index(std::int64_t n) {
  return n > 1 << 17 && n < SearchTree<T>::max_keys;
}

unsigned blocks_for_needles(std::int64_t needles, int threads, int resident) {
  return static_cast<unsigned>(std::min(divide_up<std::int64_t>(needles, threads),
                                        std::int64_t{resident} * gpu::limits().multiprocessors));
}

template <class T>
void search_with_index(SortedRange<T> sorted, const Needles<T>& needles, T* entries,
                       Stream stream) {
  // Every block loads the root, so a large one pays only with many needles.
  const std::size_t root_bytes = std::min(max_root_bytes, gpu::limits().shared_bytes_per_block / 2);
  const auto max_root_size = static_cast<unsigned>(std::clamp<std::int64_t>(
      needles.count / tree_threads, min_root_size, static_cast<int>(root_bytes / sizeof(T))));
  SearchTree<T> tree(sorted.keys, sorted.count, max_root_size);
  tree.entries = entries;
  gpu::launch(index_kernel<T>,
              {divide_up<unsigned>(tree.entry_count(), index_threads), index_threads, 0, stream},
              tree);
  gpu::check_launch("launching the building of a search tree");
  gpu::allow_shared_bytes(tree_search_kernel<T>, Root<T>::bytes(root_bytes / sizeof(T)));
  gpu::launch_early(tree_search_kernel<T>,
                    {blocks_for_needles(needles.count, tree_threads, 1), tree_threads,
                     Root<T>::bytes(tree.size_of(tree.root_level)), stream},
                    tree, needles);
}

// Room for the index with the most levels, whatever the keys' alignment.
template <class T>
T* take_entries(std::int64_t n, WorkspaceLayout& layout) {
  if (!has_index<T>(n)) {
    return nullptr;
  }
  const SearchTree<T> largest(nullptr, n + SearchTree<T>::node_keys, min_root_size);
  return layout.take<T>(largest.entry_count());
}

template <class T>
void search_sorted(SortedRange<T> sorted, const Needles<T>& needles, Workspace workspace,
                   Stream stream) {
  WorkspaceLayout layout(workspace);
  T* const entries = take_entries<T>(sorted.count, layout);
  if (needles.count == 0) {
    return;
  }
  // Building the index reads DRAM once for each segment, and saves a search about eight reads.
  if (entries != nullptr && needles.count * 8 >= sorted.count / SearchTree<T>::segment_keys) {
    search_with_index(sorted, needles, entries, stream);
    return;
  }
  gpu::launch(direct_search_kernel<T>,
              {blocks_for_needles(needles.count, direct_threads, 8), direct_threads,
               Root<T>::bytes(min_root_size), stream},
              sorted.keys, sorted.count, sorted.count / min_root_size + 1, needles);
  gpu::check_launch("launching a search of sorted keys");
}

}  // namespace

template <class T>
std::size_t search_workspace_bytes(std::int64_t n) {
  WorkspaceLayout layout;
  take_entries<T>(n, layout);
  return layout.bytes();
}

template <class T>
void lower_bound(SortedRange<T> sorted, const T* needles, std::int64_t needle_count,
                 std::int64_t* out, Workspace workspace, Stream stream) {
  search_sorted(sorted, {needles, needle_count, Answer::lower_bound, out}, workspace, stream);
}

template <class T>
void upper_bound(SortedRange<T> sorted, const T* needles, std::int64_t needle_count,
                 std::int64_t* out, Workspace workspace, Stream stream) {
  search_sorted(sorted, {needles, needle_count, Answer::upper_bound, out}, workspace, stream);
}

template <class T>
void binary_search(SortedRange<T> sorted, const T* needles, std::int64_t needle_count,
                   std::uint8_t* out, Workspace workspace, Stream stream) {
  search_sorted(sorted, {needles, needle_count, Answer::presence, out}, workspace, stream);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                                                                          \
  template std::size_t search_workspace_bytes<T>(std::int64_t);                                 \
  template void lower_bound(SortedRange<T>, const T*, std::int64_t, std::int64_t*, Workspace,   \
                            Stream);                                                            \
  template void upper_bound(SortedRange<T>, const T*, std::int64_t, std::int64_t*, Workspace,   \
                            Stream);                                                            \
  template void binary_search(SortedRange<T>, const T*, std::int64_t, std::uint8_t*, Workspace, \
                              Stream);
// NOLINTEND(bugprone-macro-parentheses)
GPUBENCH_PRIMITIVES_FOR_EACH_WIDE_TYPE(INSTANTIATE)
#undef INSTANTIATE

}  // namespace gpubench::primitives
