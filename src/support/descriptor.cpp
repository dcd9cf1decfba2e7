#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include <gpubench/detail/descriptor.hpp>

namespace gpubench {

Descriptor::~Descriptor() {
  if (is_open()) {
    close(number_);
  }
}

bool Descriptor::write(std::string_view text) const {
  while (!text.empty()) {
    const auto written = TEMP_FAILURE_RETRY(::write(number_, text.data(), text.size()));
    if (written < 0) {
      return false;
    }
    text.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

Descriptor claim_temporary(const char* path, IfClaimed if_claimed) {
  const int operation = if_claimed == IfClaimed::wait ? LOCK_EX : LOCK_EX | LOCK_NB;
  while (true) {
    Descriptor file(open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
    if (!file.is_open()) {
      return {};
    }
    // A file system without locks is written all the same.
    if (TEMP_FAILURE_RETRY(flock(file.number(), operation)) != 0 && errno == EWOULDBLOCK) {
      return {};
    }
    struct stat opened{};
    struct stat named{};
    if (fstat(file.number(), &opened) != 0) {
      return {};
    }
    // The lock's last holder may have renamed or removed the file since we opened it.
    if (stat(path, &named) == 0 && opened.st_ino == named.st_ino) {
      const bool is_empty = opened.st_size == 0 || ftruncate(file.number(), 0) == 0;
      return is_empty ? std::move(file) : Descriptor();
    }
  }
}

}  // namespace gpubench
