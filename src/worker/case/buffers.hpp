// The buffers that a body has asked for. They last until its case ends.
#pragma once

#include <deque>
#include <vector>

#include <gpubench/detail/buffer_view.hpp>
#include <gpubench/memory.hpp>

namespace gpubench {

using detail::BufferRole;
using detail::BufferView;
using detail::Filler;

struct CaseBuffer : BufferView {
  Filler fill;  // of an input or an in-place buffer
  Allocation memory;

  void refill() const { fill(data); }
};

class Buffers {
 public:
  explicit Buffers(Place place) : place_(place) {}

  // Allocates a buffer, and fills it, or zeroes it if it is scratch. Throws OutOfMemory.
  const CaseBuffer& add(BufferView layout, Memory memory, Filler fill);

  // Throws OutOfMemory unless this many more bytes are free.
  void require_room(std::int64_t bytes) const;

  const CaseBuffer* holding(const void* address) const;  // null if none does
  std::vector<const CaseBuffer*> with_role(BufferRole role) const;

 private:
  Place place_;
  std::deque<CaseBuffer> all_;
  double total_bytes_ = 0;
};

}  // namespace gpubench
