// Sizes come from the central directory, since NumPy's local headers may not hold them.
#include <fmt/format.h>

#include "suites/storage/checksums.hpp"
#include "suites/storage/formats.hpp"
#include "suites/storage/zip.hpp"

namespace gpubench::storage::npz {
namespace {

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

void require_signature(FileReader& file, std::int64_t offset, uint32_t signature) {
  if (file.number<uint32_t>(offset) != signature) {
    file.reject(fmt::format("it is corrupt: there is no ZIP header at byte {}", offset));
  }
}

// Moves `at` past the entry.
Entry read_entry(FileReader& file, std::int64_t& at) {
  require_signature(file, at, zip::entry_signature);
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
    if (file.number<uint16_t>(extra) == zip::zip64_tag) {
      const bool has_sizes = entry.size == zip::in_zip64;
      if (has_sizes) {
        entry.size = file.number<std::int64_t>(extra + 4);
      }
      if (entry.offset == zip::in_zip64) {
        entry.offset = file.number<std::int64_t>(extra + (has_sizes ? 20 : 4));
      }
    }
  }
  return entry;
}

std::vector<Entry> read_directory(FileReader& file) {
  const std::int64_t end = file.size() - end_bytes;
  if (end < 0 || file.number<uint32_t>(end) != zip::end_signature) {
    file.reject("it is cut off, or no npz file: it does not end as a ZIP archive does");
  }
  std::vector<Entry> entries(file.number<uint16_t>(end + 10));
  std::int64_t at = file.number<uint32_t>(end + 16);
  if (at == zip::in_zip64) {
    require_signature(file, end - locator_bytes, zip::locator_signature);
    const auto end64 = file.number<std::int64_t>(end - locator_bytes + 8);
    require_signature(file, end64, zip::end64_signature);
    at = file.number<std::int64_t>(end64 + 48);
  }
  std::ranges::generate(entries, [&] { return read_entry(file, at); });
  return entries;
}

}  // namespace

void read(FileReader& file) {
  const std::vector<Entry> entries = read_directory(file);
  const auto x = std::ranges::find(entries, "x.npy", &Entry::name);
  if (x == entries.end()) {
    file.reject("it holds no array named x");
  }
  require_signature(file, x->offset, zip::local_signature);
  const std::int64_t data = x->offset + local_bytes + file.number<uint16_t>(x->offset + 26) +
                            file.number<uint16_t>(x->offset + 28);
  uint32_t crc = 0;
  file.scan(data, x->size, [&](std::string_view piece) { crc = crc32(crc, piece); });
  if (crc != x->crc) {
    file.reject("it is corrupt: x.npy fails its checksum");
  }
}

}  // namespace gpubench::storage::npz
