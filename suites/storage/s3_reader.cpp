#include "suites/storage/s3_reader.hpp"

#include <fmt/format.h>

#include <charconv>

namespace gpubench::storage {
namespace {

constexpr std::int64_t to_the_end = FirstRead{}.end;

// Takes the first number off the text.
std::optional<std::int64_t> next_number(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return error == std::errc() ? std::optional(number) : std::nullopt;
}

class ObjectReader final : public Reader {
 public:
  explicit ObjectReader(S3Client& client) : client_(client) {}

  void open(std::string path, FirstRead first) override {
    path_ = std::move(path);
    is_size_known_ = false;
    request(first);
  }

 private:
  // The response's bytes from begin_ that have arrived, and have not been dropped.
  std::string& arrived() const { return call_->http().received(); }
  std::int64_t arrived_end() const { return begin_ + std::ssize(arrived()); }

  std::string_view from(std::int64_t offset) override {
    if (offset < begin_ || offset >= end_ || offset > arrived_end() + max_skipped_bytes) {
      request({offset});
    }
    while (offset >= arrived_end()) {
      receive_more();
    }
    return std::string_view(arrived()).substr(offset - begin_);
  }

  void request(FirstRead range) {
    call_.emplace(client_);
    start_until_answered(range);
  }

  void start_until_answered(FirstRead range) {
    S3Request get{.method = "GET", .path = path_, .may_be_absent = true};
    if (range.begin < 0) {
      get.headers = {fmt::format("Range: bytes={}", range.begin)};
    } else if (range.end != to_the_end) {
      get.headers = {fmt::format("Range: bytes={}-{}", range.begin, range.end - 1)};
    } else if (range.begin > 0) {
      get.headers = {fmt::format("Range: bytes={}-", range.begin)};
    }
    do {
      call_->start(get);
    } while (!call_->receive() || (range.begin < 0 && !receive_all()));
    if (call_->is_absent()) {
      reject(call_->http().status() == 404 ? "there is no such object" : "it is cut off");
    }
    read_headers(range);
    bytes_read_ += std::ssize(arrived());
  }

  // An object's end is read back and forth, so it is kept whole.
  bool receive_all() {
    while (!call_->http().is_finished() && call_->http().status() == 206) {
      if (!call_->receive()) {
        return false;
      }
    }
    return true;
  }

  void read_headers(FirstRead range) {
    const bool is_partial = call_->http().status() == 206;
    const std::string header =
        call_->http().header(is_partial ? "content-range" : "content-length");
    std::string_view rest = header;  // "bytes FIRST-LAST/SIZE", or "SIZE"
    const auto first = is_partial ? next_number(rest) : 0;
    const auto last = is_partial ? next_number(rest) : 0;
    const auto size = next_number(rest);
    if (!first || !last || !size) {
      client_.reject_response(path_, "an object without its size");
    }
    begin_ = *first;
    end_ = is_partial ? std::min(*last, *size - 1) + 1 : *size;
    if (begin_ !=
            (range.begin < 0 ? std::max<std::int64_t>(*size + range.begin, 0) : range.begin) ||
        (begin_ >= end_ && *size > 0)) {
      client_.reject_response(path_, "other bytes than the range that was asked for");
    }
    if (std::exchange(is_size_known_, true) && *size != size_) {
      reject("it changed while it was being read");
    }
    size_ = *size;
  }

  void receive_more() {
    if (call_->http().is_finished()) {
      client_.reject_response(path_, "fewer bytes than it announced");
    }
    begin_ = arrived_end();
    arrived().clear();
    if (call_->receive()) {
      bytes_read_ += std::ssize(arrived());
    } else {
      start_until_answered({begin_, end_});
    }
  }

  // A shorter gap is quicker to read through than to ask again for what follows it.
  static constexpr std::int64_t max_skipped_bytes = 64 << 10;

  S3Client& client_;
  std::optional<S3Call> call_;
  bool is_size_known_ = false;
  std::int64_t begin_ = 0;
  std::int64_t end_ = 0;  // of the response
};

}  // namespace

std::unique_ptr<Reader> make_object_reader(S3Client& client) {
  return std::make_unique<ObjectReader>(client);
}

}  // namespace gpubench::storage
