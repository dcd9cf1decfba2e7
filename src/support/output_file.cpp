#include "src/support/output_file.hpp"

#include <boost/algorithm/string.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

namespace gpubench {
namespace {

namespace fs = std::filesystem;

// /dev/stdout, or the very file that the shell redirected it to, is standard output as well.
bool names_standard_output(const std::string& name) {
  struct stat named{};
  struct stat standard{};
  return name == "-" || (stat(name.c_str(), &named) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
                         named.st_dev == standard.st_dev && named.st_ino == standard.st_ino);
}

bool is_one_file(const std::string& a, const std::string& b) {
  std::error_code absent;
  if (followed(a) == "/dev/null" || followed(b) == "/dev/null") {
    return false;
  }
  return (names_standard_output(a) && names_standard_output(b)) || followed(a) == followed(b) ||
         fs::equivalent(a, b, absent);
}

std::string printable_lines(std::string_view text) {
  std::vector<std::string> lines;
  boost::split(lines, boost::replace_all_copy(std::string(text), "\r\n", "\n"),
               boost::is_any_of("\n"));
  std::ranges::transform(lines, lines.begin(), printable);
  return boost::join(lines, "\n");
}

// Beside the file, and named after it, so that the next command clears away what a killed one left.
fs::path companion_of(const fs::path& target, std::string_view extension) {
  return target.parent_path() /
         fmt::format(".gpubench-{:x}.{}", fs::hash_value(target.filename()), extension);
}

}  // namespace

// Unlike weakly_canonical alone, this follows a link whose target does not exist yet.
fs::path followed(fs::path path) {
  constexpr int max_links = 40;
  std::error_code ignored;
  for (int links = 0; links < max_links && fs::is_symlink(path, ignored); ++links) {
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  return resolved.empty() ? path : resolved;
}

std::string identity_of(const std::string& path) {
  struct stat file{};
  return stat(path.c_str(), &file) == 0 ? fmt::format("{}:{}", file.st_dev, file.st_ino)
                                        : followed(path).string();
}

PathLock::PathLock(const std::string& path, IfClaimed if_claimed)
    : path_(companion_of(followed(path), "lock")),
      file_(claim_temporary(path_.c_str(), if_claimed)) {
  if (!file_.is_open() && errno == EWOULDBLOCK) {
    throw UsageError(fmt::format(
        "another gpubench is writing {}; wait for it to end, or name another file", path));
  }
}

PathLock::~PathLock() {
  if (file_.is_open()) {
    unlink(path_.c_str());
  }
}

OutputFile::OutputFile(std::string name)
    : name_(std::move(name)), is_standard_output_(names_standard_output(name_)) {
  std::error_code error;
  const fs::file_status status = fs::status(name_, error);
  if (is_standard_output_ || (fs::exists(status) && !fs::is_regular_file(status))) {
    through_ = Descriptor(is_standard_output_ ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                              : open(name_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!through_.is_open()) {
      fail(errno);
    }
    return;
  }
  if (status.type() == fs::file_type::none) {
    fail(error.value());
  }
  target_ = followed(name_);
  if (!target_.has_filename()) {
    fail(EISDIR);
  }
  temporary_ = companion_of(target_, "tmp");
  if (fs::create_directories(target_.parent_path(), error); error) {
    fail(error.value());
  }
  if (fs::exists(status) && access(target_.c_str(), W_OK) != 0) {
    fail(errno);
  }
  const Descriptor probe = create_temporary();
  const int write_error = probe.write("\n") ? 0 : errno;
  unlink(temporary_.c_str());
  if (write_error != 0) {
    fail(write_error);
  }
}

Descriptor OutputFile::create_temporary() const {
  Descriptor file = claim_temporary(temporary_.c_str(), IfClaimed::wait);
  if (!file.is_open()) {
    fail(errno);
  }
  if (struct stat old{}; stat(target_.c_str(), &old) == 0) {
    fchmod(file.number(), old.st_mode & 0777U);
  }
  return file;
}

void OutputFile::write(std::string_view text) const {
  if (!is_replaceable()) {
    const bool is_written = isatty(through_.number()) == 0 ? through_.write(text)
                                                           : through_.write(printable_lines(text));
    // A reader that has seen enough, as `head` has, is no fault.
    const bool reader_has_left = is_standard_output_ && errno == EPIPE;
    if (!is_written && !reader_has_left) {
      fail(errno);
    }
    return;
  }
  const Descriptor file = create_temporary();
  if (!file.write(text) || fdatasync(file.number()) != 0 ||
      rename(temporary_.c_str(), target_.c_str()) != 0) {
    const int error = errno;
    unlink(temporary_.c_str());
    fail(error);
  }
}

void OutputFile::fail(int error) const {
  throw MachineError(fmt::format("cannot write {}: {}", name_ == "-" ? "standard output" : name_,
                                 std::strerror(error)));
}

void refuse_shared_paths(const std::vector<PathRole>& roles) {
  for (auto a = roles.begin(); a != roles.end(); ++a) {
    for (auto b = a + 1; b != roles.end() && !a->path.empty(); ++b) {
      if (!b->path.empty() && is_one_file(a->path, b->path)) {
        throw UsageError(fmt::format("{} and {} both name {}; give each a file of its own", a->role,
                                     b->role, b->path));
      }
    }
  }
}

}  // namespace gpubench
