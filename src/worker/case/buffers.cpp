#include "src/worker/case/buffers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "src/worker/device/memory.hpp"
#include "src/worker/device/sanitizers.hpp"

namespace gpubench {
namespace {

constexpr std::int64_t min_band_bytes = 4 << 10;
constexpr std::int64_t max_band_bytes = 256 << 10;

}  // namespace

// Wider for large buffers, whose rows are long: an index that is one row off must still hit it.
// The sanitizers report every access outside an allocation, which bands would hide.
std::int64_t band_bytes_for(std::int64_t bytes) {
  return runs_under_compute_sanitizer() || runs_under_asan()
             ? 0
             : std::clamp(bytes / 64 / min_band_bytes * min_band_bytes, min_band_bytes,
                          max_band_bytes);
}

const CaseBuffer& Buffers::add(BufferView layout, Memory memory, Filler fill) {
  const double needed =
      static_cast<double>(layout.size) * static_cast<double>(layout.element_bytes);
  Allocation allocation;
  std::int64_t band_bytes = 0;
  try {
    if (needed < 0 || needed > 0x1p62) {
      allocate(place_, layout.size, layout.element_bytes, memory);  // throws the fitting error
    }
    band_bytes = band_bytes_for(layout.bytes());
    allocation = allocate(place_, layout.bytes() + 2 * band_bytes, 1, memory);
  } catch (const OutOfMemory& shortage) {
    const double bands = 2 * static_cast<double>(band_bytes);
    throw OutOfMemory(total_bytes_ + shortage.needed_bytes - bands,
                      total_bytes_ + std::max(shortage.free_bytes - bands, 0.0));
  }
  layout.data = static_cast<char*>(allocation.get()) + band_bytes;
  total_bytes_ += needed;
  const CaseBuffer& buffer =
      all_.emplace_back(CaseBuffer{std::move(layout), std::move(fill), std::move(allocation),
                                   band_bytes, memory == Memory::pinned});
  if (buffer.fill) {
    buffer.refill();
  } else if (buffer.role == BufferRole::scratch) {
    set_bytes(place_, buffer.data, 0, buffer.bytes());
  }
  return buffer;
}

const CaseBuffer& Buffers::borrow(BufferView view, std::int64_t band_bytes, Filler fill) {
  total_bytes_ += static_cast<double>(view.bytes());
  return all_.emplace_back(CaseBuffer{std::move(view), std::move(fill), {}, band_bytes});
}

void Buffers::change_role(const void* input, BufferRole role) {
  for (CaseBuffer& buffer : all_) {
    if (buffer.data == input) {
      buffer.role = role;
      buffer.fill = role == BufferRole::output ? Filler{} : buffer.fill;
    }
  }
}

void Buffers::allow_caching(const void* input) {
  const auto found = std::ranges::find(all_, input, &CaseBuffer::data);
  if (found == all_.end() || !found->fill) {
    throw std::invalid_argument("allow_caching() needs a buffer from input() or in_place()");
  }
  found->may_be_cached = true;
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

void Buffers::refill_in_place() const {
  for (const CaseBuffer& buffer : all_) {
    if (buffer.role == BufferRole::in_place) {
      buffer.refill();
    }
  }
}

std::string Buffers::label_of(const void* address) const {
  constexpr std::array roles{"input", "output", "in-place buffer", "scratch buffer"};
  const CaseBuffer* buffer = holding(address);
  if (buffer == nullptr) {
    return "the body's own memory";
  }
  const char* role = roles.at(static_cast<std::size_t>(buffer->role));
  if (!buffer->name.empty()) {
    return fmt::format("{} '{}'", role, buffer->name);
  }
  const auto alike = with_role(buffer->role);
  return fmt::format("{} {} of {}", role, std::ranges::find(alike, buffer) - alike.begin() + 1,
                     alike.size());
}

}  // namespace gpubench
