#include <dlfcn.h>
#include <fmt/format.h>

#include <gpubench/error.hpp>
#include <gpubench/library.hpp>

#include "src/device/versions.hpp"

namespace gpubench {

Library::Library(std::string name, std::vector<std::string> files)
    : name_(std::move(name)), files_(std::move(files)) {}

std::optional<std::string> Library::problem() {
  if (handle_ != nullptr || problem_) {
    return problem_;
  }
  std::string first_error;
  for (const std::string& file : files_) {
    handle_ = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) {
      return std::nullopt;
    }
    first_error = first_error.empty() ? dlerror() : first_error;
  }
  problem_ = fmt::format("{} was not found ({}); install it, or add its folder to LD_LIBRARY_PATH",
                         name_, first_error);
  return problem_;
}

void* Library::address(const char* symbol, bool required) {
  void* found = problem() ? nullptr : dlsym(handle_, symbol);
  if (found == nullptr && required) {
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
  known_versions()[name_] = version;
}

Need a_cuda_library(Library& library) {
  return {"missing_library", [&library](const Machine& machine) -> std::optional<std::string> {
            if (machine.backend != Backend::cuda) {
              return "its library runs only on an NVIDIA GPU";
            }
            return library.problem();
          }};
}

}  // namespace gpubench
