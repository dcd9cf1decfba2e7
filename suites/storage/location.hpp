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

// The one spelling for a case's id: as location_of(), but ~ stays, so the id suits any user.
std::string normal_spelling(const std::string& typed);

struct ObjectName {
  std::string bucket;
  std::string key;
};

ObjectName object_name(std::string_view location);

}  // namespace gpubench::storage
