// A folder on any mounted file system, as a Store.
#pragma once

#include "suites/storage/store.hpp"

namespace gpubench::storage {

// The folder need not exist yet.
std::unique_ptr<Store> open_folder_store(const fs::path& root, Progress& progress);

}  // namespace gpubench::storage
