// The ways in which the checks overwrite a body's memory. All are queued on the stream.
#pragma once

#include "src/worker/case/buffers.hpp"
#include "src/worker/checks/digest.hpp"

namespace gpubench {

// Repeats 16 bits, aligned as a 16-bit element would be.
void fill_with_halfwords(Place place, ByteRange range, std::uint16_t halfword);

// Sets 16 bytes in every 64 KiB, too few to change what a cache holds. `round` moves them.
void set_sparse_bytes(Place place, ByteRange range, unsigned char value, std::int64_t round);

// Gives every element a value that is not zero: a huge one if it is real, else 1, which is still
// safe to use as an index.
void fill_with_nonzero(Place place, const BufferView& buffer);

// Fills the buffer with other values, made from a copy of its own; each round gives new ones. They
// keep the order of the originals, and integers their range, so indices and offsets remain valid.
void fill_with_other_values(Place place, const BufferView& buffer, const void* original, int round);

// Keeps a copy of the start of a buffer, or of a later part, and writes it back on request.
class SavedPart {
 public:
  // Takes fewer elements than `max_bytes` allows if memory is short; perhaps none.
  SavedPart(Place place, const BufferView& buffer, std::int64_t first, std::int64_t max_bytes);

  const BufferView& part() const { return part_; }
  const void* copy() const { return copy_.get(); }
  void restore() const;

 private:
  Place place_;
  BufferView part_;
  Allocation copy_;
};

}  // namespace gpubench
