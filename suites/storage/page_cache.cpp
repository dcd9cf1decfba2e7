#include "suites/storage/page_cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>

#include <gpubench/detail/descriptor.hpp>

namespace gpubench::storage {
namespace {

constexpr std::int64_t max_probed_files = 256;

// A file that cannot be opened is for its reader to report.
Descriptor open_if_possible(const std::string& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

// Reads nothing, so it leaves the cache as it was.
std::optional<std::int64_t> cached_pages(const Descriptor& file, std::int64_t first,
                                         std::int64_t count) {
  const std::int64_t page = sysconf(_SC_PAGESIZE);
  std::vector<unsigned char> flags(count);
  void* const mapped =
      mmap(nullptr, count * page, PROT_READ, MAP_PRIVATE, file.number(), first * page);
  if (mapped == MAP_FAILED) {
    return std::nullopt;
  }
  const bool is_known = mincore(mapped, count * page, flags.data()) == 0;
  munmap(mapped, count * page);
  if (!is_known) {
    return std::nullopt;
  }
  return std::ranges::count_if(flags, [](unsigned char flag) { return (flag & 1) != 0; });
}

}  // namespace

Medium medium_of_file(const std::string& path) {
  struct statfs system{};
  statfs(path.c_str(), &system);
  switch (system.f_type) {
    case TMPFS_MAGIC:
    case RAMFS_MAGIC:
      return Medium::memory;
    case EXT4_SUPER_MAGIC:
    case XFS_SUPER_MAGIC:
    case BTRFS_SUPER_MAGIC:
    case F2FS_SUPER_MAGIC:
      return Medium::local_disk;
    default:
      return Medium::other;
  }
}

std::optional<double> share_in_page_cache(const FileList& files, Progress& progress) {
  const std::int64_t page = sysconf(_SC_PAGESIZE);
  const std::int64_t probes = std::min(files.size(), max_probed_files);
  std::int64_t cached = 0;
  std::int64_t all = 0;
  for (std::int64_t probe = 0; probe < probes; ++probe) {
    progress.update([] { return std::string("looking at the page cache"); });
    const Descriptor file = open_if_possible(files.path(probe * files.size() / probes));
    struct stat status{};
    if (fstat(file.number(), &status) != 0) {
      return std::nullopt;
    }
    const std::int64_t pages = (status.st_size + page - 1) / page;
    const std::optional<std::int64_t> found = cached_pages(file, 0, pages);
    // Where it will not say, Linux calls every page cached, even one far past the file's end.
    if (!found || cached_pages(file, pages + (1 << 20), 1) != 0) {
      return std::nullopt;
    }
    cached += *found;
    all += pages;
  }
  return static_cast<double>(cached) / static_cast<double>(all);
}

void evict_file(const std::string& path) {
  posix_fadvise(open_if_possible(path).number(), 0, 0, POSIX_FADV_DONTNEED);
}

void evict_files(const FileList& files, Progress& progress) {
  for (std::int64_t number = 0; number < files.size(); ++number) {
    progress.update(
        [&] { return fmt::format("evicting file {} of {}", number + 1, files.size()); });
    evict_file(files.path(number));
  }
}

}  // namespace gpubench::storage
