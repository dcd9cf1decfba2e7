#include "suites/storage/s3_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <gpubench/command.hpp>
#include <gpubench/detail/text.hpp>

namespace gpubench::storage {
namespace {

constexpr std::array s3_variables{
    "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL",      "AWS_REGION",        "AWS_DEFAULT_REGION",
    "AWS_ACCESS_KEY_ID",   "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_CA_BUNDLE",
    "AWS_MAX_ATTEMPTS",    "GPUBENCH_S3_TIMEOUT"};

// The first that is set. Trimmed, since a file of variables may have had CRLF.
std::string variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* const text = std::getenv(name);
    std::string value = trimmed(text != nullptr ? text : "");
    if (std::ranges::any_of(value, [](unsigned char letter) { return letter < ' '; })) {
      throw UsageError(fmt::format("{} holds a line break or another control character", name));
    }
    if (!value.empty()) {
      return value;
    }
  }
  return "";
}

std::string checked_endpoint(std::string url) {
  url.erase(url.find_last_not_of('/') + 1);
  const std::size_t colon = url.find("://");
  const std::string scheme = colon == std::string::npos ? "" : url.substr(0, colon);
  if ((!same_name(scheme, "http") && !same_name(scheme, "https")) ||
      url.find_first_of("@?# ") != std::string::npos) {
    throw UsageError(
        "AWS_ENDPOINT_URL must be https://HOST[:PORT] or http://HOST[:PORT], with no key in it");
  }
  return url;
}

std::string percent_encoded(std::string_view text, std::string_view kept = "") {
  std::string encoded;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) != 0 || std::string_view("-._~").find(letter) != std::string::npos ||
        kept.find(letter) != std::string::npos) {
      encoded += letter;
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

}  // namespace

std::string S3Settings::server() const {
  if (!endpoint.empty()) {
    return endpoint;
  }
  return fmt::format("https://s3.{}.amazonaws.com{}", region,
                     region.starts_with("cn-") ? ".cn" : "");
}

std::string S3Settings::url(const ObjectName& object, Query query) const {
  std::string text = server();
  const std::string path = "/" + percent_encoded(object.key, "/");
  // AWS's certificate covers no bucket with a dot in its name.
  if (endpoint.empty() && object.bucket.find('.') == std::string::npos) {
    text.insert(text.find("//") + 2, object.bucket + ".");
    text += path;
  } else {
    text += "/" + object.bucket + (object.key.empty() ? "" : path);
  }
  std::ranges::sort(query);
  for (char separator = '?'; const auto& [name, value] : query) {
    text += std::exchange(separator, '&') + name + "=" + percent_encoded(value);
  }
  return text;
}

std::string S3Settings::without_secrets(std::string text) const {
  constexpr std::string_view stand_in = "***";
  for (const std::string& secret : {session_token, secret_key, access_key}) {
    // Test servers have keys of a letter or two, which would be found in any word.
    for (std::size_t at = 0;
         secret.size() > stand_in.size() && (at = text.find(secret, at)) != std::string::npos;) {
      text.replace(at, secret.size(), stand_in);
    }
  }
  return text;
}

S3Settings s3_settings_from_environment() {
  S3Settings settings{.access_key = variable({"AWS_ACCESS_KEY_ID"}),
                      .secret_key = variable({"AWS_SECRET_ACCESS_KEY"}),
                      .session_token = variable({"AWS_SESSION_TOKEN"}),
                      .ca_bundle = variable({"AWS_CA_BUNDLE"})};
  if (settings.access_key.empty() || settings.secret_key.empty()) {
    throw UsageError(
        "s3:// needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; 'aws configure "
        "export-credentials --format env' prints those of a profile or a role");
  }
  if (const std::string url = variable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}); !url.empty()) {
    settings.endpoint = checked_endpoint(url);
  }
  if (const std::string name = variable({"AWS_REGION", "AWS_DEFAULT_REGION"}); !name.empty()) {
    if (percent_encoded(name) != name) {
      throw UsageError("AWS_REGION must be a region's name, such as us-east-1");
    }
    settings.region = name;
  }
  if (const std::string count = variable({"AWS_MAX_ATTEMPTS"}); !count.empty()) {
    settings.max_attempts =
        read_value("AWS_MAX_ATTEMPTS", count, Value::Kind::integer, {1, 100}).integer();
  }
  if (const std::string seconds = variable({"GPUBENCH_S3_TIMEOUT"}); !seconds.empty()) {
    settings.stall_s =
        read_value("GPUBENCH_S3_TIMEOUT", seconds, Value::Kind::real, {0.1, 3600}).real();
  }
  return settings;
}

std::vector<std::string> s3_variables_in_use() {
  std::vector<std::string> names;
  std::ranges::copy_if(s3_variables, std::back_inserter(names),
                       [](const char* name) { return std::getenv(name) != nullptr; });
  return names;
}

}  // namespace gpubench::storage
