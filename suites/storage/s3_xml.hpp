// The XML of S3's requests and responses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gpubench::storage {

struct S3ErrorBody {
  std::string code;
  std::string message;
};

// One page of ListObjectsV2.
struct ListingPage {
  struct Object {
    std::string key;
    std::int64_t bytes;
  };

  std::vector<Object> objects;
  std::vector<std::string> prefixes;
  std::string next_token;  // empty on the last page
};

// Each gives nothing if the text is not such a document.
std::optional<S3ErrorBody> parse_error_body(const std::string& xml);
std::optional<ListingPage> parse_listing(const std::string& xml);
std::optional<std::string> parse_upload_id(const std::string& xml);
std::optional<std::vector<std::string>> parse_upload_ids(const std::string& xml,
                                                         const std::string& of_key);
bool is_completed_upload(const std::string& xml);

// The body of CompleteMultipartUpload, for parts 1, 2, 3...
std::string completion_xml(const std::vector<std::string>& etags);

}  // namespace gpubench::storage
