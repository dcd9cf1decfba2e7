#include "suites/storage/location.hpp"

#include <algorithm>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

namespace gpubench::storage {
namespace {

constexpr std::string_view s3_scheme = "s3://";

bool has_s3_scheme(std::string_view text) {
  return same_name(text.substr(0, s3_scheme.size()), s3_scheme);
}

// The text is not repeated in the messages, since it may be KEY:SECRET@bucket.
fs::path s3_location(const std::string& text) {
  const auto [bucket, key] = object_name(text);
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '.' || letter == '_';
  };
  if (bucket.empty() || bucket.front() == '.' || !std::ranges::all_of(bucket, is_allowed)) {
    throw UsageError(
        "write s3://bucket/prefix, where the bucket's name has letters, digits, dots and hyphens; "
        "the server goes in AWS_ENDPOINT_URL, and the key in AWS_ACCESS_KEY_ID and "
        "AWS_SECRET_ACCESS_KEY");
  }
  fs::path location = std::string(s3_scheme) + bucket;
  for (const fs::path& part : fs::path(key).relative_path()) {
    if (part == "..") {
      throw UsageError("s3://" + bucket + ": a prefix cannot hold '..'");
    }
    if (!part.empty() && part != ".") {
      location /= part;
    }
  }
  return location;
}

fs::path without_closing_slash(const fs::path& folder) {
  return folder.has_filename() ? folder : folder.parent_path();
}

}  // namespace

bool is_s3(const fs::path& location) {
  return has_s3_scheme(location.native());
}

fs::path location_of(const std::string& typed, const fs::path& base) {
  const fs::path location = has_s3_scheme(typed) ? fs::path(typed) : base / home_expanded(typed);
  if (is_s3(location)) {
    return s3_location(location);
  }
  // Each of these would make a folder on the local disk, and measure that.
  if (is_s3(base)) {
    throw UsageError("'" + typed + "' must be relative, to lie under " + base.string());
  }
  const std::size_t end = std::min(typed.find_first_of(":/"), typed.size());
  if (const std::string rest = typed.substr(end);
      rest.starts_with("://") || (same_name(typed.substr(0, end), "s3") &&
                                  (rest.starts_with(':') || rest.starts_with("//")))) {
    throw UsageError("a location is a folder or s3://bucket/prefix, and this one begins with '" +
                     typed.substr(0, typed.find_first_not_of(":/", end)) + "'");
  }
  return without_closing_slash(location);
}

std::string normal_spelling(const std::string& typed) {
  return has_s3_scheme(typed) ? s3_location(typed) : without_closing_slash(typed);
}

ObjectName object_name(std::string_view location) {
  location.remove_prefix(s3_scheme.size());
  const std::size_t slash = std::min(location.find('/'), location.size());
  return {std::string(location.substr(0, slash)),
          std::string(location.substr(std::min(slash + 1, location.size())))};
}

}  // namespace gpubench::storage
