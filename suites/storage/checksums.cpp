#include "suites/storage/checksums.hpp"

#include <isa-l/crc.h>

#include <gpubench/error.hpp>

namespace gpubench::storage {
namespace {

struct Functions {
  decltype(crc32_gzip_refl)* ieee =
      checksum_library().get<decltype(crc32_gzip_refl)>("crc32_gzip_refl");
  decltype(crc32_iscsi)* castagnoli = checksum_library().get<decltype(crc32_iscsi)>("crc32_iscsi");
};

const Functions& functions() {
  static const Functions loaded;
  return loaded;
}

// ISA-L takes a pointer to non-const, but only reads.
unsigned char* start_of(std::string_view bytes) {
  return reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
}

}  // namespace

Library& checksum_library() {
  static Library library("ISA-L (Debian's libisal2)", {"libisal.so.2"});
  return library;
}

std::uint32_t crc32(std::uint32_t before, std::string_view bytes) {
  return functions().ieee(before, start_of(bytes), bytes.size());
}

// ISA-L's CRC-32C leaves the initial and final inversions to its caller.
std::uint32_t crc32c(std::uint32_t before, std::string_view bytes) {
  return ~functions().castagnoli(start_of(bytes), static_cast<int>(bytes.size()), ~before);
}

}  // namespace gpubench::storage
