// Where data lies: a folder, or s3://bucket/prefix. Both are held as paths.
#pragma once

#include <filesystem>
#include <string>

namespace gpubench::storage {

namespace fs = std::filesystem;

bool is_s3(const fs::path& location);

// With ~ expanded, or as s3://bucket/prefix without spare slashes. A relative one is taken to lie
// under `base`. Throws UsageError.
fs::path location_of(const std::string& typed, const fs::path& base = {});

struct ObjectName {
  std::string bucket;
  std::string key;
};

ObjectName object_name(std::string_view location);

}  // namespace gpubench::storage
