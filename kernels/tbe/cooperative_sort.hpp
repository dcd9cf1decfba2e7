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

// These exist in a CUDA build alone.
bool fits_cooperative_sort(int count);
std::size_t cooperative_sort_bytes();

// Sorts on the low `bits` bits, using both lists. Returns the one that holds the result.
Pairs cooperative_sort(Pairs given, Pairs spare, int count, int bits, void* scratch, Stream stream);

}  // namespace gpubench::tbe
