// Looks at a buffer's elements, whatever their type. All of these wait for the stream.
#pragma once

#include <optional>

#include "src/worker/case/buffers.hpp"

namespace gpubench {

// Without default values, which clang does not allow in shared memory.
struct ElementCounts {
  std::int64_t poisoned;  // every byte is Poison::nan
  std::int64_t zero;
  std::int64_t nan;  // other than the poison
};

ElementCounts count_elements(Place place, const BufferView& buffer);

// The index of the first element all of whose bytes are `byte`.
std::optional<std::int64_t> first_filled_with(Place place, const BufferView& buffer,
                                              unsigned char byte);

// The index of the first element whose bytes differ in `other`, which is as long.
std::optional<std::int64_t> first_difference(Place place, const BufferView& buffer,
                                             const void* other);

}  // namespace gpubench
