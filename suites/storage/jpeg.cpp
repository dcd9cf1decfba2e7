// DLIO's .jpeg file is one sample's random bytes. It is no image, and has no checksum.
#include <fmt/format.h>

#include "suites/storage/formats.hpp"

namespace gpubench::storage::jpeg {

std::int64_t file_bytes(const FileShape& shape) {
  return shape.rows * shape.columns;
}

void write(Writer& file, const FileShape& shape) {
  file.append_random(file_bytes(shape));
}

void read(Reader& file, std::int64_t min_bytes) {
  if (file.size() < min_bytes) {
    file.reject(fmt::format("it is cut off: it has {} bytes where this dataset's have {}",
                            file.size(), min_bytes));
  }
  file.scan(0, file.size(), [](std::string_view /*chunk*/) {});
}

}  // namespace gpubench::storage::jpeg
