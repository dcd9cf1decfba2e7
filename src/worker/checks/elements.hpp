// Looks at a buffer's elements, whatever their type. All of these wait for the stream.
#pragma once

#include <optional>

#include "src/worker/case/buffers.hpp"

namespace gpubench {

struct ElementCounts {
  std::int64_t poisoned = 0;  // every byte is Poison::nan
  std::int64_t zero = 0;
  std::int64_t nan = 0;  // other than the poison
};

ElementCounts count_elements(Place place, const BufferView& buffer);

// The index of the first element whose bytes differ in `other`, which is as long.
std::optional<std::int64_t> first_difference(Place place, const BufferView& buffer,
                                             const void* other);

}  // namespace gpubench
