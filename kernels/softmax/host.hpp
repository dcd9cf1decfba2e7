// Softmax on the CPU, on the calling thread, with the semantics of softmax.hpp.
#pragma once

#include "kernels/softmax/softmax.hpp"

namespace gpubench::softmax::host {

template <class T>
void naive(const T* x, T* y, Shape shape);

template <class T>
void safe(const T* x, T* y, Shape shape);

template <class T>
void online(const T* x, T* y, Shape shape);

// One exponential per element, kept in the cache until the row's sum is known.
template <class T>
void tuned(const T* x, T* y, Shape shape);

template <class T>
void top_k_fused(const T* x, TopK top, Shape shape);

template <class T>
void top_k_unfused(const T* x, T* y, TopK top, Shape shape);

}  // namespace gpubench::softmax::host
