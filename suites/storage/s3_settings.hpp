// How to reach S3, from the environment. No message repeats a variable that may hold a secret.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "suites/storage/location.hpp"

namespace gpubench::storage {

using Query = std::vector<std::pair<std::string, std::string>>;

struct S3Settings {
  std::string endpoint;  // without a slash at its end; empty for AWS itself
  std::string region = "us-east-1";
  std::string access_key;
  std::string secret_key;
  std::string session_token;
  std::string ca_bundle;
  std::int64_t max_attempts = 5;
  double stall_s = 10;  // without a byte, after which a request is given up

  std::string server() const;

  // In the canonical form of AWS's signature, since libcurl 7.88 signs a URL as it is given.
  std::string url(const ObjectName& object, Query query) const;

  // For text that came from the server.
  std::string without_secrets(std::string text) const;
};

// Throws UsageError.
S3Settings s3_settings_from_environment();

// The names of those variables that are set, for mpirun to pass on.
std::vector<std::string> s3_variables_in_use();

}  // namespace gpubench::storage
