// Softmax over contiguous rows on the GPU, for float, f16 and bf16. Sums are kept in float.
//
// x and y must not overlap, and need only their element's alignment. Special values give what
// PyTorch gives: -inf becomes exactly 0, and a row that is all -inf, or holds +inf or NaN, becomes
// all NaN.
#pragma once

#include <cstddef>
#include <cstdint>

#include <gpubench/backend.hpp>

namespace gpubench::softmax {

inline constexpr std::int64_t max_row_length = std::int64_t{1} << 24;
inline constexpr int max_k = 64;

struct Shape {
  std::int64_t rows;
  std::int64_t length;
};

// Two reads and a write. Subtracts no maximum, so it is right only while |x| stays below about 80.
template <class T>
void naive(const T* x, T* y, Shape shape, Stream stream);

// Three reads and a write: maximum, sum, result.
template <class T>
void safe(const T* x, T* y, Shape shape, Stream stream);

// Two reads and a write: maximum and sum in one pass.
template <class T>
void online(const T* x, T* y, Shape shape, Stream stream);

// The functions below take this much scratch memory, aligned to 8 bytes and zeroed once. They leave
// it zeroed, so calls that do not overlap in time can share it.
std::size_t scratch_bytes(Shape shape);

// One read and one write wherever the row fits on the chip.
template <class T>
void tuned(const T* x, T* y, Shape shape, void* scratch, Stream stream);

// The best without thread block clusters: what tuned() runs on a GPU that has none.
template <class T>
void portable(const T* x, T* y, Shape shape, void* scratch, Stream stream);

// Per row, the k <= length largest probabilities, descending. Of equal inputs the first comes
// first, and NaN ranks as -inf.
struct TopK {
  float* probabilities;
  std::int32_t* positions;
  int k;
};

// One read, and a second of the few parts of each row that may hold a result.
template <class T>
void top_k_fused(const T* x, TopK top, Shape shape, void* scratch, Stream stream);

// Writes the whole softmax to y, then selects on x and gathers from y: two reads and a write.
template <class T>
void top_k_unfused(const T* x, T* y, TopK top, Shape shape, void* scratch, Stream stream);

}  // namespace gpubench::softmax
