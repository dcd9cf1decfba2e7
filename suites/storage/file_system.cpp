#include "suites/storage/file_system.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <mntent.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>

#include <gpubench/error.hpp>

#include "suites/storage/file_writer.hpp"

namespace gpubench::storage {

void make_folder(const fs::path& folder) {
  if (std::error_code error; !fs::create_directories(folder, error) && error) {
    throw MachineError(
        fmt::format("{}: the folder cannot be made: {}", folder.string(), error.message()));
  }
}

void make_writable_folder(const fs::path& folder) {
  make_folder(folder);
  const AtomicFile probe(folder / fmt::format("gpubench-{}", getpid()));
}

fs::space_info space_in(const fs::path& folder) {
  fs::path existing = fs::absolute(folder);
  for (std::error_code unknown; !fs::exists(existing, unknown);) {
    existing = existing.parent_path();
  }
  return fs::space(existing);
}

void sync_file_system(const fs::path& folder) {
  const Descriptor opened(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  if (!opened.is_open() || syncfs(opened.number()) != 0) {
    throw MachineError(
        fmt::format("{}: cannot be synced: {}", folder.string(), std::strerror(errno)));
  }
}

double share_of_file_in_holes(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const off_t size = lseek(file.number(), 0, SEEK_END);
  off_t in_holes = 0;
  for (off_t data = 0; data < size;) {
    const off_t hole = lseek(file.number(), data, SEEK_HOLE);
    if (hole < 0) {
      return 0;
    }
    // This fails if no data follows.
    const off_t next = lseek(file.number(), hole, SEEK_DATA);
    data = next > hole ? next : size;
    in_holes += data - hole;
  }
  return size > 0 ? static_cast<double>(in_holes) / static_cast<double>(size) : 0;
}

std::string describe_folder(const fs::path& folder) {
  const std::string path = (fs::canonical(folder) / "").string();
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(setmntent("/proc/self/mounts", "r"),
                                                     endmntent);
  std::string holder = "an unknown file system";
  std::size_t longest = 0;
  while (const mntent* mount = mounts ? getmntent(mounts.get()) : nullptr) {
    const std::string point = (fs::path(mount->mnt_dir) / "").string();
    if (path.starts_with(point) && point.size() >= longest) {
      longest = point.size();
      holder = fmt::format("{} ({})", mount->mnt_type, mount->mnt_fsname);
    }
  }
  return fmt::format("{} is on {}", fs::canonical(folder).string(), holder);
}

void raise_open_file_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace gpubench::storage
