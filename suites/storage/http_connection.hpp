// One connection through libcurl, which signs each request. The caller drives the transfer, so that
// it can take a body as it arrives, and give up at any time.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "suites/storage/s3_settings.hpp"

namespace gpubench::storage {

// A body is made as it is sent, and again for each attempt.
struct HttpBody {
  std::int64_t bytes = 0;
  std::function<void(std::int64_t offset, std::span<char> into)> fill{};
};

// The text must outlast the request.
HttpBody body_of(std::string_view text);

// Why there is no whole response.
struct HttpFailure {
  std::string cause;
  bool is_transient;
};

class HttpConnection {
 public:
  // Loads libcurl. Throws MachineError if it is missing or too old.
  explicit HttpConnection(const S3Settings& settings);
  HttpConnection(const HttpConnection&) = delete;
  ~HttpConnection();

  // Drops the last request, if that has not finished.
  void start(const std::string& method, const std::string& url,
             const std::vector<std::string>& headers, HttpBody body);
  void stop();

  // Waits for the network, and takes a bounded part of the body. Returns whether any byte moved.
  bool advance(std::chrono::milliseconds max_wait);

  bool is_finished() const;
  const std::optional<HttpFailure>& failure() const;
  long status() const;
  std::string header(const char* name) const;  // empty if there is none
  std::string& received();                     // of the body; the caller may empty it

 private:
  struct Transfer;
  std::unique_ptr<Transfer> transfer_;
};

}  // namespace gpubench::storage
