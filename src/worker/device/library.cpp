#include <dlfcn.h>
#include <fmt/format.h>

#include <climits>
#include <cstdio>
#include <memory>

#include <gpubench/error.hpp>
#include <gpubench/library.hpp>

#include "src/worker/device/versions.hpp"

namespace gpubench {
namespace {

// Empty if python3 has no such package. From /, since Python would import from the working folder.
std::string folder_of_package(const std::string& package) {
  const std::string command = fmt::format(
      "cd / && python3 -c 'import {0}; print(end=list({0}.__path__)[0])' 2>/dev/null", package);
  // NOLINTNEXTLINE(bugprone-command-processor): no user's text is in it
  const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(command.c_str(), "re"), pclose);
  std::string folder(PATH_MAX, '\0');
  folder.resize(output ? std::fread(folder.data(), 1, folder.size(), output.get()) : 0);
  return folder;
}

}  // namespace

Library::Library(std::string name, std::vector<std::string> files, std::string python_package)
    : name_(std::move(name)),
      files_(std::move(files)),
      python_package_(std::move(python_package)) {}

bool Library::load_from(const std::string& folder) {
  for (const std::string& file : files_) {
    handle_ = dlopen((folder + file).c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) {
      problem_.reset();
      return true;
    }
    if (!problem_) {
      problem_ =
          fmt::format("{} was not found ({}); install it, or add its folder to LD_LIBRARY_PATH",
                      name_, dlerror());
    }
  }
  return false;
}

std::optional<std::string> Library::problem() {
  if (handle_ == nullptr && !problem_ && !load_from("") && !python_package_.empty()) {
    if (const std::string folder = folder_of_package(python_package_); !folder.empty()) {
      load_from(folder + "/lib/");
    }
  }
  return problem_;
}

void* Library::address(const char* symbol) {
  return problem() ? nullptr : dlsym(handle_, symbol);
}

void* Library::required_address(const char* symbol) {
  void* found = address(symbol);
  if (found == nullptr) {
    throw DeviceError(problem_.value_or(fmt::format("this {} has no {}", name_, symbol)));
  }
  return found;
}

void Library::require_success(const char* symbol, int status) const {
  if (status != 0) {
    throw DeviceError(fmt::format("{} failed with {}'s status {}", symbol, name_, status));
  }
}

void Library::record_version(const std::string& version) const {
  gpubench::record_version(name_, version);
}

void record_version(const std::string& name, const std::string& version) {
  known_versions()[name] = version;
}

Need a_cuda_library(Library& library) {
  return {"missing_library", [&library](const Machine& machine) -> std::optional<std::string> {
            if (machine.backend != Backend::cuda) {
              return "its library is CUDA only, and needs an NVIDIA GPU";
            }
            return library.problem();
          }};
}

}  // namespace gpubench
