// Preloaded by the command-line tests, to make a local disk behave as other file systems do.
//
//   FAKE_ALIGNMENT=N   direct transfers fail unless aligned to N bytes; those that are, print.
//                      With 0, statx() says that there is no direct I/O.
//   FAKE_SLOW_SYNC=S   fsync() of a checkpoint's file prints, and takes 0.7 s if its path holds S
//   FAKE_HELD_SYNC=S   fsync() of a file whose path holds S waits while the file ./hold exists
//   FAKE_SAYS=block    statx() does not give that alignment, but the block size is N
//   FAKE_NETWORK       it is NFS, and reports no reads from a device
//   FAKE_KEEPS_CACHE   eviction does nothing
//   FAKE_HIDES_CACHE   mincore() answers as it does for another user's files
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define REAL(name) reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name))

namespace {

bool is_set(const char* name) {
  return std::getenv(name) != nullptr;
}

std::uint32_t alignment() {
  const char* const text = std::getenv("FAKE_ALIGNMENT");
  return text != nullptr ? std::strtoul(text, nullptr, 10) : 0;
}

bool accepts(const char* what, int file, const void* buffer, size_t bytes, off_t offset) {
  if (alignment() == 0 || (fcntl(file, F_GETFL) & O_DIRECT) == 0) {
    return true;
  }
  if ((reinterpret_cast<std::uintptr_t>(buffer) | bytes | offset) % alignment() != 0) {
    errno = EINVAL;
    return false;
  }
  std::fprintf(stderr, "direct %s\n", what);
  return true;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved names
extern "C" {

ssize_t pread(int file, void* buffer, size_t bytes, off_t offset) {
  return accepts("read", file, buffer, bytes, offset) ? REAL(pread)(file, buffer, bytes, offset)
                                                      : -1;
}

ssize_t write(int file, const void* buffer, size_t bytes) {
  return accepts("write", file, buffer, bytes, lseek(file, 0, SEEK_CUR))
             ? REAL(write)(file, buffer, bytes)
             : -1;
}

int fsync(int file) {
  const char* const slow = std::getenv("FAKE_SLOW_SYNC");
  const char* const held = std::getenv("FAKE_HELD_SYNC");
  char link[32];
  char path[4096] = {};
  std::snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  if (readlink(link, path, sizeof path - 1) < 0) {
    return -1;
  }
  while (held != nullptr && std::strstr(path, held) != nullptr && access("hold", F_OK) == 0) {
    usleep(10'000);
  }
  if (slow != nullptr && std::strstr(path, "_states.pt") != nullptr) {
    std::fputs("fsync of a checkpoint\n", stderr);
    usleep(std::strstr(path, slow) != nullptr ? 700'000 : 0);
  }
  return REAL(fsync)(file);
}

int statx(int folder, const char* path, int flags, unsigned mask, struct statx* status) {
  const int result = REAL(statx)(folder, path, flags, mask, status);
  if (is_set("FAKE_SAYS")) {
    status->stx_mask &= ~STATX_DIOALIGN;
    status->stx_dio_mem_align = status->stx_dio_offset_align = 0;
  } else if (is_set("FAKE_ALIGNMENT")) {
    status->stx_mask |= mask & STATX_DIOALIGN;
    status->stx_dio_mem_align = status->stx_dio_offset_align = alignment();
  }
  return result;
}

int fstat(int file, struct stat* status) {
  const int result = REAL(fstat)(file, status);
  if (is_set("FAKE_SAYS")) {
    status->st_blksize = alignment();
  }
  return result;
}

int statfs(const char* path, struct statfs* system) {
  const int result = REAL(statfs)(path, system);
  if (is_set("FAKE_NETWORK")) {
    system->f_type = NFS_SUPER_MAGIC;
  }
  return result;
}

int getrusage(int who, rusage* usage) {
  const int result = REAL(getrusage)(who, usage);
  if (is_set("FAKE_NETWORK")) {
    usage->ru_inblock = 0;
  }
  return result;
}

int posix_fadvise(int file, off_t offset, off_t bytes, int advice) {
  return is_set("FAKE_KEEPS_CACHE") ? 0 : REAL(posix_fadvise)(file, offset, bytes, advice);
}

int mincore(void* start, size_t bytes, unsigned char* flags) {
  if (!is_set("FAKE_HIDES_CACHE")) {
    return REAL(mincore)(start, bytes, flags);
  }
  std::memset(flags, 1, bytes / sysconf(_SC_PAGESIZE));
  return 0;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
