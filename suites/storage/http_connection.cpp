#include "suites/storage/http_connection.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <array>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>
#include <gpubench/library.hpp>

namespace gpubench::storage {
namespace {

// Earlier ones may not sign a body as UNSIGNED-PAYLOAD.
constexpr unsigned min_curl_version = 0x075800;
constexpr long send_bytes = 256 << 10;
constexpr long receive_bytes = 64 << 10;  // larger buffers were slower with 512 connections

Library& loaded_curl() {
  static Library library("libcurl (Debian's libcurl4)", {"libcurl.so.4", "libcurl-gnutls.so.4"});
  if (const auto problem = library.problem()) {
    throw MachineError("s3:// needs libcurl: " + *problem);
  }
  return library;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares the name
#define GPUBENCH_CURL_FUNCTION(name) \
  decltype(&::curl_##name) name = loaded_curl().get<decltype(::curl_##name)>("curl_" #name)
// NOLINTEND(bugprone-macro-parentheses)

struct CurlApi {
  CurlApi() {
    const curl_version_info_data* const about = version_info(CURLVERSION_NOW);
    if (about->version_num < min_curl_version) {
      throw MachineError(
          fmt::format("s3:// needs libcurl 7.88 or later, and this is {}; put a newer one, such as "
                      "conda-forge's, on LD_LIBRARY_PATH",
                      about->version));
    }
    record_version("libcurl", about->version);
    global_init(CURL_GLOBAL_DEFAULT);
  }

  GPUBENCH_CURL_FUNCTION(version_info);
  GPUBENCH_CURL_FUNCTION(global_init);
  GPUBENCH_CURL_FUNCTION(easy_init);
  GPUBENCH_CURL_FUNCTION(easy_cleanup);
  GPUBENCH_CURL_FUNCTION(easy_setopt);
  GPUBENCH_CURL_FUNCTION(easy_getinfo);
  GPUBENCH_CURL_FUNCTION(easy_pause);
  GPUBENCH_CURL_FUNCTION(easy_strerror);
  GPUBENCH_CURL_FUNCTION(slist_append);
  GPUBENCH_CURL_FUNCTION(slist_free_all);
  GPUBENCH_CURL_FUNCTION(multi_init);
  GPUBENCH_CURL_FUNCTION(multi_cleanup);
  GPUBENCH_CURL_FUNCTION(multi_add_handle);
  GPUBENCH_CURL_FUNCTION(multi_remove_handle);
  GPUBENCH_CURL_FUNCTION(multi_perform);
  GPUBENCH_CURL_FUNCTION(multi_poll);
  GPUBENCH_CURL_FUNCTION(multi_info_read);
};

#undef GPUBENCH_CURL_FUNCTION

const CurlApi& curl() {
  static const CurlApi api;
  return api;
}

HttpFailure failure_of(CURLcode code, const std::string& detail) {
  switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return {"its certificate cannot be verified (" + detail +
                  "); AWS_CA_BUNDLE names a file of authorities to trust",
              false};
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_OPERATION_TIMEDOUT:
      return {"it cannot be reached (" + detail + ")", true};
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_SEND_FAIL_REWIND:
      return {"the connection was lost (" + detail + ")", true};
    default:
      return {"the request failed (" + detail + ")", false};
  }
}

}  // namespace

struct HttpConnection::Transfer {
  Transfer() = default;
  Transfer(const Transfer&) = delete;
  ~Transfer() {
    api.multi_remove_handle(multi, easy);
    api.easy_cleanup(easy);
    api.multi_cleanup(multi);
    api.slist_free_all(request_headers);
  }

  void set(CURLoption option, auto value) const {
    if (const CURLcode code = api.easy_setopt(easy, option, value); code != CURLE_OK) {
      throw MachineError(fmt::format("libcurl refuses its option {}: {}", static_cast<int>(option),
                                     api.easy_strerror(code)));
    }
  }

  static std::size_t on_header(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    transfer.response_headers.append(bytes, count);
    transfer.has_moved = true;
    return count;
  }

  static std::size_t on_body(char* bytes, std::size_t /*one*/, std::size_t count, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    transfer.received.append(bytes, count);
    transfer.body_bytes += static_cast<curl_off_t>(count);
    transfer.has_moved = true;
    transfer.pause_if_ahead();
    return count;
  }

  // Unless it is paused, libcurl goes on reading a fast socket, and `received` grows by megabytes.
  // A pause at the body's end would leave the request unfinished, and cost the connection.
  void pause_if_ahead() {
    curl_off_t length = 0;
    api.easy_getinfo(easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    if (body_bytes - body_bytes_before >= receive_bytes && body_bytes != length) {
      api.easy_pause(easy, CURLPAUSE_RECV);
      is_paused = true;
    }
  }

  static std::size_t on_send(char* bytes, std::size_t /*one*/, std::size_t room, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    const std::size_t count = std::min<std::size_t>(room, transfer.body.bytes - transfer.filled);
    if (count > 0) {
      transfer.body.fill(transfer.filled, {bytes, count});
      transfer.filled += static_cast<std::int64_t>(count);
    }
    return count;
  }

  // libcurl starts again by itself if the server has closed an idle connection.
  static int on_seek(void* self, curl_off_t offset, int /*from_start*/) {
    static_cast<Transfer*>(self)->filled = offset;
    return CURL_SEEKFUNC_OK;
  }

  void perform() {
    body_bytes_before = body_bytes;
    if (std::exchange(is_paused, false)) {
      api.easy_pause(easy, CURLPAUSE_CONT);
    }
    int count = 0;
    api.multi_perform(multi, &count);
    if (const CURLMsg* const message = api.multi_info_read(multi, &count)) {
      is_finished = has_moved = true;
      if (const CURLcode code = message->data.result; code != CURLE_OK) {
        failure = failure_of(code, error[0] != '\0' ? error.data() : api.easy_strerror(code));
        has_moved = false;
      }
    }
    curl_off_t now_sent = 0;
    api.easy_getinfo(easy, CURLINFO_SIZE_UPLOAD_T, &now_sent);
    has_moved = std::exchange(sent, now_sent) < now_sent || has_moved;
  }

  const CurlApi& api = curl();
  CURL* easy = api.easy_init();
  CURLM* multi = api.multi_init();
  std::vector<std::string> standing_headers;
  std::array<char, CURL_ERROR_SIZE> error{};

  curl_slist* request_headers = nullptr;
  HttpBody body;
  std::int64_t filled = 0;
  curl_off_t sent = 0;
  std::string response_headers;
  std::string received;
  curl_off_t body_bytes = 0;         // of the response, so far
  curl_off_t body_bytes_before = 0;  // this perform()
  bool is_paused = false;
  bool has_moved = false;
  bool is_finished = false;
  std::optional<HttpFailure> failure;
};

HttpBody body_of(std::string_view text) {
  return {std::ssize(text), [text](std::int64_t offset, std::span<char> into) {
            text.copy(into.data(), into.size(), offset);
          }};
}

// libcurl verifies certificates and follows no redirect unless it is told otherwise.
HttpConnection::HttpConnection(const S3Settings& settings)
    : transfer_(std::make_unique<Transfer>()) {
  Transfer& transfer = *transfer_;
  transfer.set(CURLOPT_AWS_SIGV4, ("aws:amz:" + settings.region + ":s3").c_str());
  transfer.set(CURLOPT_USERNAME, settings.access_key.c_str());
  transfer.set(CURLOPT_PASSWORD, settings.secret_key.c_str());
  if (!settings.ca_bundle.empty()) {
    transfer.set(CURLOPT_CAINFO, settings.ca_bundle.c_str());
  }
  transfer.standing_headers = {"x-amz-content-sha256: UNSIGNED-PAYLOAD"};
  if (!settings.session_token.empty()) {
    transfer.standing_headers.push_back("x-amz-security-token: " + settings.session_token);
  }
  transfer.set(CURLOPT_USERAGENT, "gpubench");
  transfer.set(CURLOPT_NOSIGNAL, 1L);
  transfer.set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  transfer.set(CURLOPT_BUFFERSIZE, receive_bytes);
  transfer.set(CURLOPT_UPLOAD_BUFFERSIZE, send_bytes);
  transfer.set(CURLOPT_ERRORBUFFER, transfer.error.data());
  transfer.set(CURLOPT_HEADERFUNCTION, &Transfer::on_header);
  transfer.set(CURLOPT_WRITEFUNCTION, &Transfer::on_body);
  transfer.set(CURLOPT_READFUNCTION, &Transfer::on_send);
  transfer.set(CURLOPT_SEEKFUNCTION, &Transfer::on_seek);
  for (const CURLoption option :
       {CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_READDATA, CURLOPT_SEEKDATA}) {
    transfer.set(option, &transfer);
  }
}

HttpConnection::~HttpConnection() = default;

void HttpConnection::start(const std::string& method, const std::string& url,
                           const std::vector<std::string>& headers, HttpBody body) {
  stop();
  Transfer& transfer = *transfer_;
  transfer.api.slist_free_all(std::exchange(transfer.request_headers, nullptr));
  for (const auto* list : {&std::as_const(transfer.standing_headers), &headers}) {
    for (const std::string& header : *list) {
      transfer.request_headers =
          transfer.api.slist_append(transfer.request_headers, header.c_str());
    }
  }
  transfer.set(CURLOPT_HTTPHEADER, transfer.request_headers);
  transfer.set(CURLOPT_URL, url.c_str());
  transfer.set(CURLOPT_HTTPGET, 1L);  // undoes the next two
  if (method == "HEAD") {
    transfer.set(CURLOPT_NOBODY, 1L);
  } else if (method == "PUT" || method == "POST") {
    transfer.set(CURLOPT_UPLOAD, 1L);
    transfer.set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(body.bytes));
  }
  transfer.set(CURLOPT_CUSTOMREQUEST, method.c_str());
  transfer.body = std::move(body);
  transfer.filled = transfer.sent = transfer.body_bytes = 0;
  transfer.is_paused = false;
  transfer.response_headers.clear();
  transfer.received.clear();
  transfer.is_finished = false;
  transfer.failure.reset();
  transfer.api.multi_add_handle(transfer.multi, transfer.easy);
}

void HttpConnection::stop() {
  transfer_->api.multi_remove_handle(transfer_->multi, transfer_->easy);
}

bool HttpConnection::advance(std::chrono::milliseconds max_wait) {
  Transfer& transfer = *transfer_;
  transfer.has_moved = false;
  transfer.perform();
  if (!transfer.has_moved && !transfer.is_finished) {
    transfer.api.multi_poll(transfer.multi, nullptr, 0, static_cast<int>(max_wait.count()),
                            nullptr);
    transfer.perform();
  }
  return transfer.has_moved;
}

bool HttpConnection::is_finished() const {
  return transfer_->is_finished;
}

const std::optional<HttpFailure>& HttpConnection::failure() const {
  return transfer_->failure;
}

long HttpConnection::status() const {
  long code = 0;
  transfer_->api.easy_getinfo(transfer_->easy, CURLINFO_RESPONSE_CODE, &code);
  return code;
}

std::string HttpConnection::header(const char* name) const {
  std::string value;  // the last, since a proxy's own response may come first
  for (std::string_view rest = transfer_->response_headers; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (const std::size_t colon = line.find(':'); same_name(line.substr(0, colon), name)) {
      value = trimmed(line.substr(colon + 1));
    }
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return value;
}

std::string& HttpConnection::received() {
  return transfer_->received;
}

}  // namespace gpubench::storage
