// Tells whether a buffer has changed, without a copy of it.
#pragma once

#include <gpubench/detail/buffer_view.hpp>
#include <gpubench/memory.hpp>

namespace gpubench {

// The buffer must be aligned to 8 bytes.
std::uint64_t digest_of(Place place, const detail::BufferView& buffer);

}  // namespace gpubench
