// The CRCs of npz and tfrecord, from ISA-L. `before` is the CRC of the preceding bytes, or 0.
#pragma once

#include <cstdint>
#include <string_view>

#include <gpubench/library.hpp>

namespace gpubench::storage {

Library& checksum_library();

std::uint32_t crc32(std::uint32_t before, std::string_view bytes);
std::uint32_t crc32c(std::uint32_t before, std::string_view bytes);

}  // namespace gpubench::storage
