#include "suites/storage/s3_writers.hpp"

#include "suites/storage/parallel.hpp"
#include "suites/storage/s3_xml.hpp"

namespace gpubench::storage {
namespace {

constexpr std::int64_t max_parts = 10'000;  // S3's limit
constexpr std::int64_t dataset_part_bytes = 8 << 20;

// A multiple of the preferred size, as large as the object needs.
std::int64_t part_bytes_for(std::int64_t object_bytes, std::int64_t preferred) {
  return ((object_bytes - 1) / (preferred * max_parts) + 1) * preferred;
}

// Any thread may send a part, in any order.
class Upload {
 public:
  Upload(S3Client& client, const NewFile& file, std::int64_t preferred_part_bytes)
      : client_(client),
        upload_{Leftover::Kind::upload, file.path},
        bytes_(file.bytes),
        part_bytes_(part_bytes_for(bytes_, preferred_part_bytes)),
        etags_((bytes_ - 1) / part_bytes_ + 1) {
    if (!is_multipart()) {
      return;
    }
    // An answer that is lost, or comes after a kill, leaves an empty upload whose id nobody knows.
    // It can be told from another writer's only at a scratch path, which no other writer has.
    Cleanup& cleanup = client.store().cleanup();
    const Leftover unknown = upload_;
    if (file.is_scratch) {
      cleanup.add(unknown);
    }
    const std::int64_t retries = client.retries();
    const auto id = parse_upload_id(client.send({"POST", upload_.path, {{"uploads", ""}}}).body);
    if (!id) {
      client.reject_response(upload_.path, "no id for a multipart upload");
    }
    upload_.upload_id = *id;
    cleanup.add(upload_);
    if (file.is_scratch && client.retries() == retries) {
      cleanup.forget(unknown);
    }
  }

  std::int64_t part_bytes() const { return part_bytes_; }

  void send_part(std::int64_t offset, HttpBody body) {
    const std::int64_t index = offset / part_bytes_;
    S3Request put{.method = "PUT", .path = upload_.path, .body = std::move(body)};
    if (is_multipart()) {
      put.query = {{"partNumber", std::to_string(index + 1)}, {"uploadId", upload_.upload_id}};
    }
    etags_.at(index) = client_.send(put).etag;
  }

  void complete() {
    if (!is_multipart()) {
      return;
    }
    const std::string parts = completion_xml(etags_);
    const S3Response response = client_.send({.method = "POST",
                                              .path = upload_.path,
                                              .query = {{"uploadId", upload_.upload_id}},
                                              .headers = {"Content-Type: application/xml"},
                                              .body = body_of(parts),
                                              .may_be_absent = true,
                                              .is_slow = true});
    // The upload is also gone if an attempt succeeded, and its response was lost.
    if (response.is_absent && client_.store().size_of(upload_.path) != bytes_) {
      throw MachineError(upload_.path + ": its multipart upload was aborted on the server");
    }
    if (!response.is_absent && !is_completed_upload(response.body)) {
      client_.reject_response(upload_.path, "no confirmation of a multipart upload");
    }
    client_.store().cleanup().forget(upload_);
  }

 private:
  bool is_multipart() const { return etags_.size() > 1; }

  S3Client& client_;
  Leftover upload_;
  std::int64_t bytes_;
  std::int64_t part_bytes_;
  std::vector<std::string> etags_;
};

class ObjectWriter final : public Writer {
 public:
  ObjectWriter(S3Client& client, const NewFile& file)
      : Writer(file), upload_(client, file, dataset_part_bytes) {}

  void rewrite_start(std::string_view bytes) override {
    flush();
    first_part_.replace(0, bytes.size(), bytes);
  }

  void sync_on_commit() override {}  // S3 answers once it has stored an object

  void commit() override {
    flush();
    send_later_part();
    upload_.send_part(0, body_of(first_part_));
    upload_.complete();
  }

 private:
  static_assert(dataset_part_bytes % chunk_bytes == 0, "so that no chunk lies in two parts");

  void write_chunk(std::string_view chunk, std::int64_t offset) override {
    if (offset < upload_.part_bytes()) {
      first_part_ += chunk;
      return;
    }
    later_offset_ = offset;
    later_part_ += chunk;
    if (std::ssize(later_part_) == upload_.part_bytes()) {
      send_later_part();
    }
  }

  void send_later_part() {
    if (!later_part_.empty()) {
      upload_.send_part(later_offset_, body_of(later_part_));
      later_part_.clear();
    }
  }

  Upload upload_;
  std::string first_part_;
  std::string later_part_;
  std::int64_t later_offset_ = 0;  // of some byte in it
};

class StateObjectWriter final : public StateWriter {
 public:
  StateObjectWriter(S3Client& client, int parts_in_flight)
      : client_(client), parts_in_flight_(parts_in_flight) {}

  void write(const std::string& path, std::int64_t bytes, const StatePattern& pattern) override {
    Upload upload(client_, {.path = path, .bytes = bytes, .is_scratch = true}, state_piece_bytes);
    for_each_piece(client_.store().cancellation(), bytes, upload.part_bytes(), parts_in_flight_,
                   [&](int /*thread*/, std::int64_t start, std::int64_t length) {
                     const auto fill = [&](std::int64_t offset, std::span<char> into) {
                       pattern.fill(start + offset, into);
                     };
                     upload.send_part(start, {length, fill});
                   });
    upload.complete();
  }

 private:
  S3Client& client_;
  int parts_in_flight_;
};

}  // namespace

std::unique_ptr<Writer> make_object_writer(S3Client& client, const NewFile& file) {
  return std::make_unique<ObjectWriter>(client, file);
}

std::unique_ptr<StateWriter> make_state_object_writer(S3Client& client, int parts_in_flight) {
  return std::make_unique<StateObjectWriter>(client, parts_in_flight);
}

}  // namespace gpubench::storage
