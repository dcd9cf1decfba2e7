#include "src/cli/new_project/new_project.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <cctype>
#include <filesystem>
#include <optional>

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
constexpr const char* build_template =
#include "new_build.inc"
    ;
constexpr const char* nightly_template =
#include "new_nightly.inc"
    ;
constexpr const char* github_nightly_template =
#include "new_github_nightly.inc"
    ;
constexpr const char* gate_template =
#include "new_gate.inc"
    ;
constexpr const char* github_template =
#include "new_github.inc"
    ;
constexpr const char* gitlab_template =
#include "new_gitlab.inc"
    ;
constexpr const char* accepted_template =
#include "new_accepted.inc"
    ;

// Where find_package() finds this program's package, unless CMake looks there by itself. This
// program lies in a build folder, or in the bin folder of an installation.
std::optional<std::filesystem::path> package_hint() {
  const std::filesystem::path folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  const std::filesystem::path prefix = folder.parent_path();
  const bool is_installed = exists(prefix / "lib/cmake/gpubench/gpubench-config.cmake");
  const bool is_built_here = exists(folder / "gpubench-config.cmake");
  if (!is_built_here && (!is_installed || prefix == "/usr" || prefix == "/usr/local")) {
    return std::nullopt;
  }
  return is_built_here ? folder : prefix;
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
    OutputFile(folder / file).write(text);
  };
  write("CMakeLists.txt", cmake_template);
  write(name + ".cu", suite_template);
  write("build.sh", build_template);
  write("gate.sh", gate_template);
  write("nightly.sh", nightly_template);
  write("accepted.txt", accepted_template);
  write(".github/workflows/benchmarks.yml", github_template);
  write(".github/workflows/nightly.yml", github_nightly_template);
  write(".gitlab-ci.yml", gitlab_template);
  write(".gitignore", "/build/\n/local.cmake\n");
  if (const auto hint = package_hint()) {
    write("local.cmake",
          fmt::format("set(gpubench_hint \"{}\")\n", backslash_escaped(hint->string(), "\"$;")));
  }
  return fmt::format(
      "Wrote the project {0}; its kernel is in {0}/{0}.cu. To build and run it:\n"
      "  cd {0}\n"
      "  cmake -S . -B build && cmake --build build\n"
      "  build/gpubench run --suite {0}\n"
      "Its GitHub and GitLab jobs run gate.sh, which fails a pull request that slows a case,\n"
      "and nightly.sh, which keeps results on a branch and publishes their history.\n",
      name);
}

}  // namespace gpubench
