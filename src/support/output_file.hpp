// A file that a user named for output.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <gpubench/detail/descriptor.hpp>

namespace gpubench {

// A regular file is replaced atomically, so a failed write keeps the last good one; a symbolic link
// is followed. Standard output ("-"), pipes and devices are written through, so write them once.
class OutputFile {
 public:
  // Makes missing folders and proves that the path can be written, without touching what is there.
  // Throws MachineError, as write() does.
  explicit OutputFile(std::string name);

  void write(std::string_view text) const;

  const std::string& name() const { return name_; }
  const std::filesystem::path& target() const { return target_; }  // of a replaceable file
  bool is_replaceable() const { return !through_.is_open(); }
  bool is_standard_output() const { return is_standard_output_; }

 private:
  Descriptor create_temporary() const;
  [[noreturn]] void fail(int error) const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;
  Descriptor through_;
  bool is_standard_output_ = false;
};

// The file that an output of this name would replace.
std::filesystem::path followed(std::filesystem::path path);

// Equal for all paths that lead to one file.
std::string identity_of(const std::string& path);

// Keeps other gpubench commands from taking a path while it lives. The kernel releases it if the
// process is killed. Throws UsageError if it gives up; where no lock can be made, it holds none.
class PathLock {
 public:
  PathLock(const std::string& path, IfClaimed if_claimed);
  PathLock(PathLock&&) = default;
  ~PathLock();

 private:
  std::filesystem::path path_;
  Descriptor file_;
};

struct PathRole {
  std::string role;  // as the user would know it: "--json", "BASE"
  std::string path;  // empty if not given
};

// Throws UsageError if two of the paths lead to one file.
void refuse_shared_paths(const std::vector<PathRole>& roles);

}  // namespace gpubench
