// The variant `cub`: CUB or rocPRIM, called directly. Unlike Thrust, they leave their results on
// the GPU and never wait for it.
#pragma once

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <limits>

#if defined(GPUBENCH_HIP)
#include "suites/primitives/rocprim_calls.hpp"
#else
#include "suites/primitives/cub_calls.hpp"
#endif

namespace gpubench::primitives::suite {

template <class T>
struct PositionIfEqual {
  const T* items;
  T wanted;
  Count otherwise;

  GPUBENCH_HOST_DEVICE Count operator()(Count i) const {
    return items[i] == wanted ? i : otherwise;
  }
};

template <class T>
struct EqualAt {
  const T* a;
  const T* b;

  GPUBENCH_HOST_DEVICE Count operator()(Count i) const { return a[i] == b[i] ? 1 : 0; }
};

template <class T>
struct IndexedItem {
  T item;
  Count position;
};

// The three steps of finding the first smallest item.
template <class T>
struct FirstSmallest {
  const T* items;

  GPUBENCH_HOST_DEVICE IndexedItem<T> operator()(Count i) const { return {items[i], i}; }
  GPUBENCH_HOST_DEVICE IndexedItem<T> operator()(const IndexedItem<T>& a,
                                                 const IndexedItem<T>& b) const {
    return b.item < a.item || (b.item == a.item && b.position < a.position) ? b : a;
  }
  GPUBENCH_HOST_DEVICE std::int64_t operator()(const IndexedItem<T>& best) const {
    return best.position;
  }
};

// Algorithms that the libraries lack are written as reductions, which never stop early.
struct CubVariant : LibraryCalls {
  template <class T>
  void find(T* in, Count n, T wanted, std::int64_t* index) {
    reduce(of_each_position(PositionIfEqual<T>{in, wanted, n}), n, index, Minimum<Count>{}, n);
  }

  template <class T>
  void equal(T* a, T* b, Count n, std::int64_t* are_equal) {
    reduce(of_each_position(EqualAt<T>{a, b}), n, are_equal, Minimum<Count>{}, Count{1});
  }

  template <class T>
  void min_element(T* in, Count n, std::int64_t* index) {
    if constexpr (has_arg_min) {
      arg_min(in, n, index);
    } else {
      const FirstSmallest<T> step{in};
      reduce(of_each_position(step), n, thrust::make_transform_output_iterator(index, step), step,
             IndexedItem<T>{std::numeric_limits<T>::max(), n});
    }
  }

  static auto of_each_position(auto function) {
    return thrust::make_transform_iterator(thrust::counting_iterator<Count>(0), function);
  }
};

}  // namespace gpubench::primitives::suite
