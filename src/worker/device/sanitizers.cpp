#include "src/worker/device/sanitizers.hpp"

#include <dlfcn.h>
#include <link.h>

#include <string_view>

namespace gpubench {

bool runs_under_compute_sanitizer() {
  const auto is_its_library = [](dl_phdr_info* library, std::size_t, void*) -> int {
    return std::string_view(library->dlpi_name).find("libsanitizer-collection") !=
           std::string_view::npos;
  };
  static const bool found = dl_iterate_phdr(is_its_library, nullptr) != 0;
  return found;
}

bool runs_under_asan() {
  static const bool found = dlsym(RTLD_DEFAULT, "__asan_init") != nullptr;
  return found;
}

}  // namespace gpubench
