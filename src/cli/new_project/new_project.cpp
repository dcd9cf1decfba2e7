#include "src/cli/new_project/new_project.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <cctype>
#include <filesystem>
#include <map>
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
constexpr const char* base_template =
#include "new_base.inc"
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
constexpr const char* python_bench_template =
#include "new_python_bench.inc"
    ;
constexpr const char* python_kernel_template =
#include "new_python_kernel.inc"
    ;
constexpr const char* python_build_template =
#include "new_python_build.inc"
    ;
constexpr const char* python_gate_template =
#include "new_python_gate.inc"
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

// What differs between the languages.
struct Project {
  std::map<std::string, std::string> files;
  std::string kernel_file;
  std::string commands;
  std::string selection;  // for `gpubench run`
  std::string programs;   // that a CI job needs, and Ubuntu's packages for them
  std::string packages;
};

Project cpp_project(const std::string& name) {
  Project project{.files = {{"CMakeLists.txt", cmake_template},
                            {name + ".cu", suite_template},
                            {"build.sh", build_template},
                            {"gate.sh", gate_template},
                            {".gitignore", "/build/\n/local.cmake\n"}},
                  .kernel_file = name + ".cu",
                  .commands =
                      "  cmake -S . -B build && cmake --build build\n"
                      "  build/gpubench run --suite " +
                      name,
                  .selection = "--all",
                  .programs = "cmake curl git",
                  .packages = "cmake curl git"};
  if (const auto hint = package_hint()) {
    project.files["local.cmake"] =
        fmt::format("set(gpubench_hint \"{}\")\n", backslash_escaped(hint->string(), "\"$;"));
  }
  return project;
}

Project python_project() {
  return {.files = {{"bench.py", python_bench_template},
                    {"kernel.py", python_kernel_template},
                    {"requirements.txt", "numpy\ntorch\n"},
                    {"build.sh", python_build_template},
                    {"gate.sh", python_gate_template},
                    {".gitignore", "/build/\n__pycache__/\n"}},
          .kernel_file = "kernel.py",
          .commands = "  gpubench run bench.py",
          .selection = "bench.py",
          .programs = "git python3",
          .packages = "git python3-dev python3-venv"};
}

}  // namespace

std::string write_new_project(const std::string& name, Language language) {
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
  Project project = language == Language::python ? python_project() : cpp_project(name);
  project.files.insert({{"base.sh", base_template},
                        {"nightly.sh", nightly_template},
                        {"accepted.txt", accepted_template},
                        {".github/workflows/benchmarks.yml", github_template},
                        {".github/workflows/nightly.yml", github_nightly_template},
                        {".gitlab-ci.yml", gitlab_template}});
  for (auto& [file, text] : project.files) {
    boost::replace_all(text, "@NAME@", name);
    boost::replace_all(text, "@SELECTION@", project.selection);
    boost::replace_all(text, "@PROGRAMS@", project.programs);
    boost::replace_all(text, "@PACKAGES@", project.packages);
    OutputFile(folder / file).write(text);
  }
  return fmt::format(
      "Wrote the project {0}; its kernel is in {0}/{1}. To run it:\n"
      "  cd {0}\n"
      "{2}\n"
      "Once it is a git repository, its GitHub and GitLab jobs run gate.sh, which fails a pull\n"
      "request that slows a case, and nightly.sh, which keeps results on a branch and publishes\n"
      "their history.\n",
      name, project.kernel_file, project.commands);
}

}  // namespace gpubench
