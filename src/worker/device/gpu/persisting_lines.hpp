// Lines of L2 that were loaded with evict_last, or through a persisting window, outlast any amount
// of ordinary reading. This makes them ordinary. It does nothing on AMD, or before Ampere.
#pragma once

#include <gpubench/gpu/runtime.hpp>
#include <gpubench/memory.hpp>

namespace gpubench::gpu {

class PersistingLines {
 public:
  explicit PersistingLines(Stream stream);

  // `spare` holds random words, at least twice the cache's size; half of it is read. Queued on the
  // stream.
  void release(Buffer<std::uint32_t> spare) const;
  // Removes the stream's window and the part of L2 that a body has set aside.
  void undo_settings() const;

 private:
  [[maybe_unused]] Stream stream_;
  [[maybe_unused]] std::size_t first_set_aside_bytes_ = 0;
};

}  // namespace gpubench::gpu
