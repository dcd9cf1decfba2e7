#include "suites/storage/direct_io.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <numeric>

#include "suites/storage/config.hpp"

namespace gpubench::storage {
namespace {

// Linux's largest sector. A larger "block" is a network file system's preferred transfer.
constexpr std::int64_t max_sector_bytes = 64 << 10;

}  // namespace

std::optional<std::int64_t> direct_io_alignment(const Descriptor& file) {
#ifdef STATX_DIOALIGN  // since Linux 6.1
  struct statx said{};
  if (statx(file.number(), "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_DIOALIGN, &said) == 0 &&
      (said.stx_mask & STATX_DIOALIGN) != 0) {
    if (said.stx_dio_offset_align == 0) {
      return std::nullopt;
    }
    return std::lcm(block_bytes, std::lcm(said.stx_dio_mem_align, said.stx_dio_offset_align));
  }
#endif
  // A disk's sector divides its file system's block, and network file systems ask for whole pages.
  const std::int64_t page = std::lcm(block_bytes, sysconf(_SC_PAGESIZE));
  struct stat status{};
  const bool has_block = fstat(file.number(), &status) == 0 && status.st_blksize > 0 &&
                         max_sector_bytes % status.st_blksize == 0;
  return has_block ? std::lcm(page, status.st_blksize) : page;
}

bool set_direct_io(const Descriptor& file, bool is_direct) {
  return fcntl(file.number(), F_SETFL, is_direct ? O_DIRECT : 0) == 0;
}

}  // namespace gpubench::storage
