// The shuffle for inputs that are too long for the cache, or short enough for one block.
#pragma once

#include <gpubench/generators.hpp>

#include "kernels/primitives/primitives.hpp"

namespace gpubench::primitives {

// Bits is std::uint32_t or std::uint64_t. The workspace has room for a copy of the items.
template <class Bits>
std::size_t bucket_shuffle_bytes(std::int64_t n);

template <class Bits>
void bucket_shuffle(const Bits* from, Bits* out, std::int64_t n, RandomBits seeds,
                    Workspace workspace, Stream stream);

}  // namespace gpubench::primitives
