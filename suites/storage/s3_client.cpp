#include "suites/storage/s3_client.hpp"

#include <fmt/format.h>

#include <cmath>
#include <random>

#include "suites/storage/s3_xml.hpp"

namespace gpubench::storage {
namespace {

constexpr std::size_t max_document_bytes = 16 << 20;
constexpr std::size_t max_quoted_bytes = 300;

// Exponential backoff with full jitter, as AWS's guide to retries has it.
constexpr double transient_backoff_s = 0.1;
constexpr double throttled_backoff_s = 1;
constexpr double max_backoff_s = 20;

constexpr int max_stalls = 2;
constexpr double patience_when_busy = 6;
constexpr double patience_when_slow = 12;

bool is_one_of(const auto& value, std::initializer_list<std::decay_t<decltype(value)>> values) {
  return std::ranges::find(values, value) != values.end();
}

bool is_success(long status) {
  return status >= 200 && status < 300;
}

// What the user has to change, if the fault is theirs.
std::optional<std::string> remedy_for(long status, const std::string& code,
                                      const std::string& region) {
  if (code == "NoSuchBucket") {
    return "there is no such bucket; make it first";
  }
  if (status == 301 || status == 307 || code == "AuthorizationHeaderMalformed") {
    return "the bucket is in another region; set AWS_REGION" +
           (region.empty() ? "" : " to " + region);
  }
  if (code == "RequestTimeTooSkewed") {
    return "this host's clock is too far from the server's";
  }
  if (is_one_of(code, {"ExpiredToken", "InvalidToken"})) {
    return "the session has ended; renew AWS_SESSION_TOKEN and its key";
  }
  if (status == 401 || status == 403) {
    return "the key is wrong, or may not do this; check AWS_ACCESS_KEY_ID and "
           "AWS_SECRET_ACCESS_KEY";
  }
  return std::nullopt;
}

}  // namespace

S3Client::S3Client(S3Settings settings, Store& store, Progress& progress)
    : settings_(std::move(settings)), store_(store), progress_(progress) {}

S3Response S3Client::send(const S3Request& request) {
  S3Call call(*this);
  HttpConnection& http = call.http();
  call.start(request);
  while (!http.is_finished()) {
    if (!call.receive()) {
      call.start(request);
    } else if (http.received().size() > max_document_bytes) {
      reject_response(request.path, "a response of over 16 MiB");
    }
  }
  return {call.is_absent(), http.received(), http.header("etag"), http.header("content-length")};
}

void S3Client::reject_response(const std::string& path, const std::string& what) const {
  throw MachineError(fmt::format("{}: {} gave {}; is AWS_ENDPOINT_URL that of an S3 server?", path,
                                 settings_.server(), what));
}

void S3Client::while_waiting() const {
  store_.cancellation().check();
  if (std::this_thread::get_id() == progress_thread_) {
    progress_.update([&] { return "waiting for " + settings_.server(); });
  }
}

// Hundreds of threads may wait at once, so those that show no progress wake less often.
std::chrono::milliseconds S3Client::max_wait() const {
  return (std::this_thread::get_id() == progress_thread_ ? 1 : 5) * Progress::period;
}

S3Call::S3Call(S3Client& client) : client_(client) {
  {
    const std::scoped_lock lock(client.mutex_);
    if (!client.idle_connections_.empty()) {
      http_ = std::move(client.idle_connections_.back());
      client.idle_connections_.pop_back();
      return;
    }
  }
  http_ = std::make_unique<HttpConnection>(client.settings_);
}

S3Call::~S3Call() {
  http_->stop();
  const std::scoped_lock lock(client_.mutex_);
  client_.idle_connections_.push_back(std::move(http_));
}

void S3Call::start(const S3Request& request) {
  request_ = request;
  http_->start(request.method, client_.settings_.url(object_name(request.path), request.query),
               request.headers, request.body);
}

bool S3Call::receive() {
  const std::size_t before = http_->received().size();
  for (Clock::time_point quiet_since = Clock::now(); !http_->is_finished();) {
    client_.while_waiting();
    if (http_->advance(client_.max_wait())) {
      client_.last_traffic_ = quiet_since = Clock::now();
    } else if (!http_->is_finished() && has_stalled(quiet_since)) {
      pause_or_give_up(Setback::stalled,
                       fmt::format("it has stalled: nothing moved for {:.1f} s, and "
                                   "GPUBENCH_S3_TIMEOUT sets how long to wait",
                                   seconds_since(quiet_since)));
      return false;
    }
    const std::size_t now = http_->received().size();
    if (!http_->is_finished() && now > before && is_success(http_->status())) {
      return true;
    }
    if (now > max_document_bytes && !is_success(http_->status())) {
      client_.reject_response(request_.path, "an error of over 16 MiB");
    }
  }
  if (const auto& failure = http_->failure()) {
    if (!failure->is_transient) {
      throw MachineError(message(failure->cause));
    }
    pause_or_give_up(Setback::transient, failure->cause);
    return false;
  }
  return judge_response();
}

// A server that answers other requests meanwhile is busy, and is given longer.
bool S3Call::has_stalled(Clock::time_point quiet_since) const {
  const double limit_s = client_.settings_.stall_s * (request_.is_slow ? patience_when_slow : 1);
  const double quiet_s = seconds_since(quiet_since);
  return quiet_s > limit_s &&
         (seconds_since(client_.last_traffic_) > limit_s || quiet_s > patience_when_busy * limit_s);
}

bool S3Call::judge_response() {
  const long status = http_->status();
  // CompleteMultipartUpload sends its 200 first, and may fail afterwards.
  const std::optional<S3ErrorBody> body = !is_success(status) || request_.method == "POST"
                                              ? parse_error_body(http_->received())
                                              : std::nullopt;
  const std::string code = body ? body->code : "";
  is_absent_ = request_.may_be_absent && code != "NoSuchBucket" &&
               (status == 404 || status == 416 || code == "NoSuchUpload");
  if (is_absent_ || (is_success(status) && !body)) {
    return true;
  }
  const S3Settings& settings = client_.settings_;
  const std::string answer =
      settings
          .without_secrets(body ? fmt::format("HTTP {}, {}: {}", status, code, body->message)
                                : fmt::format("HTTP {}", status))
          .substr(0, max_quoted_bytes);
  const std::string region = settings.without_secrets(http_->header("x-amz-bucket-region"));
  if (status == 429 || code == "SlowDown") {
    pause_or_give_up(Setback::throttled, "it asks for fewer requests (" + answer + ")");
  } else if (is_one_of(status, {408, 500, 502, 503, 504}) ||
             is_one_of(code, {"RequestTimeout", "InternalError", "ServiceUnavailable"})) {
    pause_or_give_up(Setback::transient, "it has failed (" + answer + ")");
  } else if (const auto remedy = remedy_for(status, code, region)) {
    throw UsageError(message(*remedy + " (" + request_.method + ": " + answer + ")"));
  } else {
    throw MachineError(message("it refused a " + request_.method + " (" + answer + ")"));
  }
  return false;
}

void S3Call::pause_or_give_up(Setback setback, const std::string& cause) {
  http_->stop();
  stalls_ += setback == Setback::stalled ? 1 : 0;
  if (++failed_attempts_ >= client_.settings_.max_attempts || stalls_ >= max_stalls) {
    if (setback == Setback::stalled) {
      client_.store_.cleanup().hurry();
    }
    throw MachineError(message(fmt::format("{}; gave up at attempt {}", cause, failed_attempts_)));
  }
  ++client_.retries_;
  const double first_s = setback == Setback::throttled ? throttled_backoff_s : transient_backoff_s;
  const double longest_s =
      std::min(max_backoff_s, std::ldexp(first_s, static_cast<int>(failed_attempts_) - 1));
  std::random_device random;
  const double pause_s = std::uniform_real_distribution(0.0, longest_s)(random);
  for (const Clock::time_point start = Clock::now(); seconds_since(start) < pause_s;) {
    client_.while_waiting();
    std::this_thread::sleep_for(
        std::min<Seconds>(Progress::period, Seconds(pause_s - seconds_since(start))));
  }
}

std::string S3Call::message(const std::string& cause) const {
  return fmt::format("{} on {}: {}", request_.path, client_.settings_.server(), cause);
}

}  // namespace gpubench::storage
