// A ZIP archive that stores x.npy, the samples, and y.npy, their labels, laid out as NumPy does.
#include <fmt/format.h>

#include "suites/storage/checksums.hpp"
#include "suites/storage/formats.hpp"
#include "suites/storage/zip.hpp"

namespace gpubench::storage::npz {
namespace {

constexpr auto u16 = stored<std::uint16_t>;
constexpr auto u32 = stored<std::uint32_t>;
constexpr auto u64 = stored<std::uint64_t>;

// From here on Python writes ZIP64 fields, so that files here have the sizes of DLIO's.
constexpr std::int64_t zip64_from = std::int64_t{1} << 31;
constexpr int version = 45;  // 4.5 has ZIP64

std::string npy_header(std::string_view type, const std::string& shape) {
  const std::string text =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, shape);
  return "\x93NUMPY" + u16(1) + u16(118) + fmt::format("{:<117}\n", text);
}

std::string zip64_extra(const std::string& numbers) {
  return numbers.empty() ? "" : u16(zip::zip64_tag) + u16(std::ssize(numbers)) + numbers;
}

struct Member {
  std::string name;
  std::string text;
  std::int64_t random_bytes;  // after the text
  std::int64_t offset = 0;
  std::uint32_t crc = 0;

  std::int64_t size() const { return std::ssize(text) + random_bytes; }
  std::int64_t end() const { return offset + std::ssize(local_header()) + size(); }

  // What both headers have: no flags, no compression, and the first day of 1980.
  std::string fields(std::int64_t short_size, const std::string& extra) const {
    return u16(version) + u16(0) + u16(0) + u16(0) + u16(0x21) + u32(crc) + u32(short_size) +
           u32(short_size) + u16(std::ssize(name)) + u16(std::ssize(extra));
  }

  std::string local_header() const {
    const std::string extra = zip64_extra(u64(size()) + u64(size()));
    return u32(zip::local_signature) + fields(zip::in_zip64, extra) + name + extra;
  }

  std::string directory_entry() const {
    const bool is_large = size() >= zip64_from;
    const bool is_far = offset >= zip64_from;
    const std::string extra =
        zip64_extra((is_large ? u64(size()) + u64(size()) : "") + (is_far ? u64(offset) : ""));
    return u32(zip::entry_signature) + u16(version) +
           fields(is_large ? zip::in_zip64 : size(), extra) + u16(0) + u16(0) + u16(0) + u32(0) +
           u32(is_far ? zip::in_zip64 : offset) + name + extra;
  }
};

struct Archive {
  explicit Archive(const FileShape& shape)
      : x{"x.npy",
          npy_header("|u1", fmt::format("{}, {}, {}", shape.rows, shape.columns, shape.samples)),
          shape.rows * shape.columns * shape.samples},
        y{"y.npy",
          npy_header("<i8", fmt::format("{},", shape.samples)) +
              std::string(8 * shape.samples, '\0'),
          0, x.end()} {
    y.crc = crc32(0, y.text);
  }

  std::string directory() const {
    std::string bytes = x.directory_entry() + y.directory_entry();
    const std::int64_t size = std::ssize(bytes);
    const std::int64_t start = y.end();
    if (start >= zip64_from) {
      bytes += u32(zip::end64_signature) + u64(44) + u16(version) + u16(version) + u64(0) + u64(2) +
               u64(2) + u64(size) + u64(start);
      bytes += u32(zip::locator_signature) + u32(0) + u64(start + size) + u32(1);
    }
    return bytes + u32(zip::end_signature) + u32(0) + u16(2) + u16(2) + u32(size) +
           u32(std::min(start, zip::in_zip64)) + u16(0);
  }

  Member x;
  Member y;
};

}  // namespace

std::int64_t file_bytes(const FileShape& shape) {
  const Archive archive(shape);
  return archive.y.end() + std::ssize(archive.directory());
}

void write(FileWriter& file, const FileShape& shape) {
  Archive archive(shape);
  auto& [x, y] = archive;
  file.append(x.local_header() + x.text);
  x.crc = file.append_random(x.random_bytes, crc32, crc32(0, x.text));
  file.append(y.local_header() + y.text + archive.directory());
  file.overwrite(0, x.local_header());
}

}  // namespace gpubench::storage::npz
