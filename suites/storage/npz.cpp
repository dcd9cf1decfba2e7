// An npz file is a ZIP archive that stores x.npy, the samples, and y.npy, their labels. It is
// written as NumPy lays it out.
#include <fmt/format.h>

#include "suites/storage/checksums.hpp"
#include "suites/storage/formats.hpp"

namespace gpubench::storage::npz {
namespace {

// From PKWARE's APPNOTE, sections 4.3 and 4.5.
constexpr std::uint32_t local_signature = 0x04034b50;
constexpr std::uint32_t entry_signature = 0x02014b50;
constexpr std::uint32_t end_signature = 0x06054b50;
constexpr std::uint32_t end64_signature = 0x06064b50;
constexpr std::uint32_t locator_signature = 0x07064b50;

constexpr std::uint16_t zip64_tag = 1;
constexpr std::int64_t in_zip64 = 0xffffffff;  // stands for a number in that extra field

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
  return numbers.empty() ? "" : u16(zip64_tag) + u16(std::ssize(numbers)) + numbers;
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
    return u32(local_signature) + fields(in_zip64, extra) + name + extra;
  }

  std::string directory_entry() const {
    const bool is_large = size() >= zip64_from;
    const bool is_far = offset >= zip64_from;
    const std::string extra =
        zip64_extra((is_large ? u64(size()) + u64(size()) : "") + (is_far ? u64(offset) : ""));
    return u32(entry_signature) + u16(version) + fields(is_large ? in_zip64 : size(), extra) +
           u16(0) + u16(0) + u16(0) + u32(0) + u32(is_far ? in_zip64 : offset) + name + extra;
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
      bytes += u32(end64_signature) + u64(44) + u16(version) + u16(version) + u64(0) + u64(2) +
               u64(2) + u64(size) + u64(start);
      bytes += u32(locator_signature) + u32(0) + u64(start + size) + u32(1);
    }
    return bytes + u32(end_signature) + u32(0) + u16(2) + u16(2) + u32(size) +
           u32(std::min(start, in_zip64)) + u16(0);
  }

  Member x;
  Member y;
};

using std::uint16_t;
using std::uint32_t;

constexpr std::int64_t end_bytes = 22;
constexpr std::int64_t locator_bytes = 20;
constexpr std::int64_t entry_bytes = 46;
constexpr std::int64_t local_bytes = 30;

struct Entry {
  std::string name;
  std::int64_t size;
  std::int64_t offset;
  uint32_t crc;
};

void require_signature(Reader& file, std::int64_t offset, uint32_t signature) {
  if (file.number<uint32_t>(offset) != signature) {
    file.reject(fmt::format("it is corrupt: there is no ZIP header at byte {}", offset));
  }
}

// Sizes come from the central directory, since NumPy's local headers may not hold them. Moves `at`
// past the entry.
Entry read_entry(Reader& file, std::int64_t& at) {
  require_signature(file, at, entry_signature);
  if (file.number<uint16_t>(at + 10) != 0) {
    file.reject("it is compressed, and only stored npz files can be read");
  }
  Entry entry{.name = file.text(at + entry_bytes, file.number<uint16_t>(at + 28)),
              .size = file.number<uint32_t>(at + 24),
              .offset = file.number<uint32_t>(at + 42),
              .crc = file.number<uint32_t>(at + 16)};
  std::int64_t extra = at + entry_bytes + std::ssize(entry.name);
  const std::int64_t extras_end = extra + file.number<uint16_t>(at + 30);
  at = extras_end + file.number<uint16_t>(at + 32);
  for (; extra < extras_end; extra += 4 + file.number<uint16_t>(extra + 2)) {
    if (file.number<uint16_t>(extra) == zip64_tag) {
      const bool has_sizes = entry.size == in_zip64;
      if (has_sizes) {
        entry.size = file.number<std::int64_t>(extra + 4);
      }
      if (entry.offset == in_zip64) {
        entry.offset = file.number<std::int64_t>(extra + (has_sizes ? 20 : 4));
      }
    }
  }
  return entry;
}

std::vector<Entry> read_directory(Reader& file) {
  const std::int64_t end = file.size() - end_bytes;
  if (end < 0 || file.number<uint32_t>(end) != end_signature) {
    file.reject("it is cut off, or no npz file: it does not end as a ZIP archive does");
  }
  std::vector<Entry> entries(file.number<uint16_t>(end + 10));
  std::int64_t at = file.number<uint32_t>(end + 16);
  if (at == in_zip64) {
    require_signature(file, end - locator_bytes, locator_signature);
    const auto end64 = file.number<std::int64_t>(end - locator_bytes + 8);
    require_signature(file, end64, end64_signature);
    at = file.number<std::int64_t>(end64 + 48);
  }
  std::ranges::generate(entries, [&] { return read_entry(file, at); });
  return entries;
}

}  // namespace

std::int64_t file_bytes(const FileShape& shape) {
  const Archive archive(shape);
  return archive.y.end() + std::ssize(archive.directory());
}

void write(Writer& file, const FileShape& shape) {
  Archive archive(shape);
  auto& [x, y] = archive;
  file.append(x.local_header() + x.text);
  x.crc = file.append_random(x.random_bytes, crc32, crc32(0, x.text));
  file.append(y.local_header() + y.text + archive.directory());
  file.rewrite_start(x.local_header());
}

void read(Reader& file) {
  const std::vector<Entry> entries = read_directory(file);
  const auto x = std::ranges::find(entries, "x.npy", &Entry::name);
  if (x == entries.end()) {
    file.reject("it holds no array named x");
  }
  require_signature(file, x->offset, local_signature);
  const std::int64_t data = x->offset + local_bytes + file.number<uint16_t>(x->offset + 26) +
                            file.number<uint16_t>(x->offset + 28);
  uint32_t crc = 0;
  file.scan(data, x->size, [&](std::string_view chunk) { crc = crc32(crc, chunk); });
  if (crc != x->crc) {
    file.reject("it is corrupt: x.npy fails its checksum");
  }
}

}  // namespace gpubench::storage::npz
