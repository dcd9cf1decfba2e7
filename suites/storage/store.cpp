#include "suites/storage/store.hpp"

#include <fmt/format.h>

#include <gpubench/detail/units.hpp>

#include "suites/storage/file_system.hpp"
#include "suites/storage/folder_store.hpp"
#include "suites/storage/s3_store.hpp"

namespace gpubench::storage {

void Store::require_space(double bytes) const {
  if (const auto room = space(); room && bytes > static_cast<double>(room->available)) {
    throw MachineError(fmt::format(
        "{}: there is not enough free space: about {} are needed, and {} are free", root_.string(),
        bytes_text(bytes), bytes_text(static_cast<double>(room->available))));
  }
}

std::unique_ptr<Store> open_store(const fs::path& root, Progress& progress) {
  raise_open_file_limit();
  return is_s3(root) ? open_s3_store(root, s3_settings_from_environment(), progress)
                     : open_folder_store(root, progress);
}

std::string describe_location(const fs::path& location) {
  if (is_s3(location)) {
    return fmt::format("{} is on {}", location.string(), s3_settings_from_environment().server());
  }
  return describe_folder(location);
}

}  // namespace gpubench::storage
