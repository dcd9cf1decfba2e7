#include "src/worker/case/buffers.hpp"

#include <algorithm>

#include "src/worker/device/memory.hpp"

namespace gpubench {

const CaseBuffer& Buffers::add(BufferView layout, Memory memory, Filler fill) {
  Allocation allocation;
  try {
    allocation = allocate(place_, layout.size, layout.element_bytes, memory);
  } catch (const OutOfMemory& shortage) {
    throw OutOfMemory(total_bytes_ + shortage.needed_bytes, total_bytes_ + shortage.free_bytes);
  }
  layout.data = allocation.get();
  total_bytes_ += static_cast<double>(layout.bytes());
  const CaseBuffer& buffer =
      all_.emplace_back(CaseBuffer{layout, std::move(fill), std::move(allocation)});
  if (buffer.fill) {
    buffer.refill();
  } else if (buffer.role == BufferRole::scratch) {
    set_bytes(place_, buffer.data, 0, buffer.bytes());
  }
  return buffer;
}

void Buffers::require_room(std::int64_t bytes) const {
  const auto available = static_cast<double>(free_bytes(place_));
  if (static_cast<double>(bytes) > available) {
    throw OutOfMemory(total_bytes_ + static_cast<double>(bytes), total_bytes_ + available);
  }
}

const CaseBuffer* Buffers::holding(const void* address) const {
  const auto found = std::ranges::find_if(all_, [&](const CaseBuffer& buffer) {
    return buffer.data == address || buffer.holds(address);  // it may be empty
  });
  return found == all_.end() ? nullptr : &*found;
}

std::vector<const CaseBuffer*> Buffers::with_role(BufferRole role) const {
  std::vector<const CaseBuffer*> found;
  for (const CaseBuffer& buffer : all_) {
    if (buffer.role == role) {
      found.push_back(&buffer);
    }
  }
  return found;
}

}  // namespace gpubench
