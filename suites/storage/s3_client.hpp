// Requests to S3: connections, retries, stalls, and what its errors mean.
#pragma once

#include <mutex>
#include <thread>

#include "suites/storage/http_connection.hpp"
#include "suites/storage/store.hpp"

namespace gpubench::storage {

struct S3Request {
  std::string method;
  std::string path;  // s3://bucket/key
  Query query{};
  std::vector<std::string> headers{};
  HttpBody body{};
  bool may_be_absent = false;  // then 404 and 416 are answers, unless the bucket is what is absent
  bool is_slow = false;        // the server may work on it for minutes, in silence
};

struct S3Response {
  bool is_absent;
  std::string body;
  std::string etag;
  std::string content_length;
};

// Shared by a store's threads.
class S3Client {
 public:
  // `progress` is updated while the calling thread waits for the server.
  S3Client(S3Settings settings, Store& store, Progress& progress);

  // For a response that is no object. Throws UsageError for a wrong key, bucket or region, and
  // MachineError for any other failure that outlasts the retries.
  S3Response send(const S3Request& request);

  [[noreturn]] void reject_response(const std::string& path, const std::string& what) const;

  std::int64_t retries() const { return retries_; }
  Store& store() const { return store_; }

 private:
  friend class S3Call;

  void while_waiting() const;
  std::chrono::milliseconds max_wait() const;  // between two calls of that

  S3Settings settings_;
  Store& store_;
  Progress& progress_;
  std::thread::id progress_thread_ = std::this_thread::get_id();
  std::atomic<std::int64_t> retries_ = 0;
  std::atomic<Clock::time_point> last_traffic_{};  // on any connection
  std::mutex mutex_;
  std::vector<std::unique_ptr<HttpConnection>> idle_connections_;
};

// The attempts at one request, on a connection that it borrows.
class S3Call {
 public:
  explicit S3Call(S3Client& client);
  S3Call(const S3Call&) = delete;
  ~S3Call();

  // Begins an attempt.
  void start(const S3Request& request);

  // Waits until more of a successful response's body has arrived, or the response has ended.
  // Returns false, after a pause, if the attempt has failed and another must be started. Throws as
  // S3Client::send() does.
  bool receive();

  HttpConnection& http() const { return *http_; }
  bool is_absent() const { return is_absent_; }

 private:
  enum class Setback : std::uint8_t { transient, throttled, stalled };

  bool has_stalled(Clock::time_point quiet_since) const;
  bool judge_response();
  void pause_or_give_up(Setback setback, const std::string& cause);
  std::string message(const std::string& cause) const;

  S3Client& client_;
  std::unique_ptr<HttpConnection> http_;
  S3Request request_;
  std::int64_t failed_attempts_ = 0;
  int stalls_ = 0;
  bool is_absent_ = false;
};

}  // namespace gpubench::storage
