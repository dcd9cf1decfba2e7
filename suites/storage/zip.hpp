// Constants of PKWARE's APPNOTE, sections 4.3 and 4.5.
#pragma once

#include <cstdint>

namespace gpubench::storage::zip {

inline constexpr std::uint32_t local_signature = 0x04034b50;
inline constexpr std::uint32_t entry_signature = 0x02014b50;
inline constexpr std::uint32_t end_signature = 0x06054b50;
inline constexpr std::uint32_t end64_signature = 0x06064b50;
inline constexpr std::uint32_t locator_signature = 0x07064b50;

inline constexpr std::uint16_t zip64_tag = 1;
inline constexpr std::int64_t in_zip64 = 0xffffffff;  // stands for a number in that extra field

}  // namespace gpubench::storage::zip
