// A prefix in an S3 bucket, as a Store. A file is an object, and a folder is only a part of keys.
#pragma once

#include "suites/storage/s3_settings.hpp"
#include "suites/storage/store.hpp"

namespace gpubench::storage {

std::unique_ptr<Store> open_s3_store(const fs::path& root, const S3Settings& settings,
                                     Progress& progress);

}  // namespace gpubench::storage
