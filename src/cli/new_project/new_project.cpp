#include "src/cli/new_project/new_project.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <cctype>
#include <filesystem>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/support/output_file.hpp"
#include "src/worker/catalog/registry.hpp"

namespace gpubench {
namespace {

constexpr std::size_t max_name_length = 100;

constexpr const char* cmake_template =
#include "new_cmake.inc"
    ;
constexpr const char* suite_template =
#include "new_suite.inc"
    ;

// For find_package(), unless CMake looks there by itself. This program lies in a build folder, or
// in the bin folder of an installation.
std::string package_hint() {
  const std::filesystem::path folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  const std::filesystem::path prefix = folder.parent_path();
  const bool is_installed = exists(prefix / "lib/cmake/gpubench/gpubench-config.cmake");
  const bool is_built_here = exists(folder / "gpubench-config.cmake");
  if (!is_built_here && (!is_installed || prefix == "/usr" || prefix == "/usr/local")) {
    return "";
  }
  return fmt::format(" HINTS \"{}\"",
                     backslash_escaped((is_built_here ? folder : prefix).string(), "\"$;"));
}

}  // namespace

std::string write_new_project(const std::string& name) {
  if (!is_plain_name(name) || std::isalnum(name.front()) == 0 || name.size() > max_name_length) {
    throw UsageError(fmt::format(
        "'{}' cannot name a suite and its folder: use up to {} letters, digits, '_', '-' and '.', "
        "and begin with a letter or digit",
        name, max_name_length));
  }
  const std::filesystem::path folder = name;
  if (exists(symlink_status(folder)) && !(is_directory(folder) && is_empty(folder))) {
    throw UsageError(fmt::format("{} exists already; choose another name, or remove it", name));
  }
  const auto write = [&](const std::string& file, std::string text) {
    boost::replace_all(text, "@NAME@", name);
    boost::replace_all(text, "@HINT@", package_hint());
    OutputFile(folder / file).write(text);
  };
  write("CMakeLists.txt", cmake_template);
  write(name + ".cu", suite_template);
  write(".gitignore", "/build/\n");
  return fmt::format(
      "Wrote the project {0}; its kernel is in {0}/{0}.cu. To build and run it:\n"
      "  cd {0}\n"
      "  cmake -S . -B build && cmake --build build\n"
      "  build/gpubench run --suite {0}\n",
      name);
}

}  // namespace gpubench
