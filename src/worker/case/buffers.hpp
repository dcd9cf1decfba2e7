// The buffers that a body has asked for. They last until its case ends.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include <gpubench/detail/buffer_view.hpp>
#include <gpubench/memory.hpp>

namespace gpubench {

using detail::BufferRole;
using detail::BufferView;
using detail::ElementType;
using detail::Filler;

struct CaseBuffer : BufferView {
  Filler fill;  // of an input or an in-place buffer
  Allocation memory;
  std::int64_t band_bytes = 0;  // of the guard band on each side
  bool is_pinned = false;
  bool may_be_cached = false;  // from allow_caching()

  void refill() const { fill(data); }
};

// Of the guard band on each side of a buffer of this size.
std::int64_t band_bytes_for(std::int64_t bytes);

class Buffers {
 public:
  explicit Buffers(Place place) : place_(place) {}

  // Allocates a buffer between two guard bands, and fills it, or zeroes it if it is scratch.
  // Throws OutOfMemory.
  const CaseBuffer& add(BufferView layout, Memory memory, Filler fill);

  // The same for memory that the body owns, and has filled. `band_bytes` on each side of it must be
  // free for guard bands.
  const CaseBuffer& borrow(BufferView view, std::int64_t band_bytes, Filler fill);

  // For a body whose first call shows which of its inputs it writes.
  void change_role(const void* input, BufferRole role);

  void allow_caching(const void* input);

  // Throws OutOfMemory unless this many more bytes are free.
  void require_room(std::int64_t bytes) const;

  const std::deque<CaseBuffer>& all() const { return all_; }
  const CaseBuffer* holding(const void* address) const;  // null if none does
  std::vector<const CaseBuffer*> with_role(BufferRole role) const;
  void refill_in_place() const;

  // For messages: "output 'y'" or "input 2 of 3".
  std::string label_of(const void* address) const;

 private:
  Place place_;
  std::deque<CaseBuffer> all_;
  double total_bytes_ = 0;
};

}  // namespace gpubench
