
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

}  // namespace gpubench
