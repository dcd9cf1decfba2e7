#include "src/support/open_mpi.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include <gpubench/error.hpp>

#include "src/support/child_process.hpp"

namespace gpubench {
namespace {

// Where a shell would find it.
std::optional<std::filesystem::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) {
    return access(name.c_str(), X_OK) == 0 ? std::optional(name) : std::nullopt;
  }
  const char* path = std::getenv("PATH");
  std::istringstream folders(path == nullptr ? "/bin:/usr/bin" : path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (auto file = std::filesystem::path(folder) / name; access(file.c_str(), X_OK) == 0) {
      return file;
    }
  }
  return std::nullopt;
}

std::string version_text(const std::string& program) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  ChildProcess child(program, {program, "--version"});
  std::string text;
  while (!child.output().ended() && std::chrono::steady_clock::now() < deadline) {
    text += child.output().next(1).value_or("");
  }
  return text;
}

}  // namespace

std::optional<int> open_mpi_version(const std::string& launcher) {
  const auto program = find_program(launcher);
  if (!program) {
    return std::nullopt;
  }
  const std::string text = version_text(*program);
  for (const auto& [mark, owner] : {std::pair{"HYDRA", "MPICH's launcher (Hydra)"},
                                    {"Intel(R) MPI", "the launcher of Intel's MPICH (Hydra)"}}) {
    if (text.find(mark) != std::string::npos) {
      throw MachineError(
          fmt::format("{} is {}, and gpubench works only with Open MPI; put Open MPI's mpirun "
                      "(Debian's openmpi-bin) first on PATH",
                      program->string(), owner));
    }
  }
  for (const std::string_view mark : {"(Open MPI) ", "(OpenRTE) "}) {
    if (const std::size_t start = text.find(mark); start != std::string::npos) {
      return static_cast<int>(std::strtol(&text[start + mark.size()], nullptr, 10));
    }
  }
  return std::nullopt;
}

std::vector<std::string> open_mpi_library_files() {
  const std::filesystem::path name = "libmpi.so.40";  // the same from version 3 to 5
  std::vector<std::string> files;
  // Open MPI 5 tells its ranks where its library is. With that of version 4 they would not find
  // each other.
  if (const char* folder = std::getenv("OMPI_LIBDIR_LOC")) {
    files.push_back(folder / name);
  }
  files.push_back(name);
  // A conda environment puts its programs on PATH, but not its libraries on LD_LIBRARY_PATH.
  if (const auto mpirun = find_program("mpirun")) {
    files.push_back(mpirun->parent_path() / "../lib" / name);
  }
  return files;
}

}  // namespace gpubench
