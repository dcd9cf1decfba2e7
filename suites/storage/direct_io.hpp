// What a file system asks of direct I/O.
#pragma once

#include <cstdint>
#include <optional>

#include <gpubench/detail/descriptor.hpp>

namespace gpubench::storage {

// The bytes, a multiple of block_bytes, to which the file's direct transfers must align their
// buffers, offsets and lengths. Nothing if the file system says that it has no direct I/O for this
// file: O_DIRECT may then be accepted, and go through the page cache.
std::optional<std::int64_t> direct_io_alignment(const Descriptor& file);

// Sets or clears O_DIRECT. False if the file system refuses.
bool set_direct_io(const Descriptor& file, bool is_direct);

}  // namespace gpubench::storage
