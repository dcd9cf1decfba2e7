// A stable radix sort in one cooperative launch, for as many pairs as fit in shared memory at once.
// At that size a library's sort spends most of its time between its ten launches.
#pragma once

#include <cstddef>

#include "kernels/tbe/model.hpp"

namespace gpubench::tbe {

struct Pairs {
  Key* keys;
  int* values;
};

// How much of each multiprocessor's registers the sort takes. With half, a kernel that is launched
// early runs beside it from its start; that needs compute capability 9.0.
enum class Footprint { whole, half };

// These exist in a CUDA build alone.
bool fits_cooperative_sort(int count, Footprint footprint);
std::size_t cooperative_sort_bytes();

// Sorts on the low `bits` bits, using both lists. Returns the one that holds the result.
Pairs cooperative_sort(Pairs given, Pairs spare, int count, int bits, Footprint footprint,
                       void* scratch, Stream stream);

}  // namespace gpubench::tbe
