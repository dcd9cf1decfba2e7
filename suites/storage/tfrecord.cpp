// A record is its payload's length, that length's CRC, the payload and the payload's CRC. The
// payload is a protobuf Example with the features `image` and `size`.
#include <fmt/format.h>

#include "suites/storage/checksums.hpp"
#include "suites/storage/formats.hpp"

namespace gpubench::storage::tfrecord {
namespace {

constexpr std::int64_t header_bytes = 12;
constexpr std::int64_t framing_bytes = 16;

std::uint32_t masked(std::uint32_t crc) {
  return std::rotr(crc, 15) + 0xa282ead8U;
}

std::string varint(std::int64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) {
    bytes += static_cast<char>(value | 0x80);
  }
  return bytes + static_cast<char>(value);
}

// A length-delimited field, up to where the last `left_out` bytes of its content begin.
std::string field(int number, const std::string& content, std::int64_t left_out = 0) {
  return static_cast<char>(number << 3 | 2) + varint(std::ssize(content) + left_out) + content;
}

struct Payload {
  explicit Payload(const FileShape& shape)
      : image(shape.rows * shape.columns),
        after(
            field(1, field(1, "size") + field(2, field(3, field(1, varint(shape.nominal_side)))))),
        before(field(
            1,
            field(1, field(1, "image") + field(2, field(1, field(1, "", image), image), image),
                  image),
            image + std::ssize(after))) {}

  std::int64_t size() const { return std::ssize(before) + image + std::ssize(after); }

  std::int64_t image;
  std::string after;
  std::string before;
};

// Only for a file that has failed: a record's length may begin with these bytes too.
void reject_if_gzipped(Reader& file) {
  if (file.size() >= 3 && file.text(0, 3) == "\x1f\x8b\x08") {
    file.reject("it is compressed, and only uncompressed files can be read");
  }
}

}  // namespace

std::int64_t file_bytes(const FileShape& shape) {
  return (Payload(shape).size() + framing_bytes) * shape.samples;
}

void write(Writer& file, const FileShape& shape) {
  const Payload payload(shape);
  const std::string length = stored<std::uint64_t>(payload.size());
  const std::string head =
      length + stored<std::uint32_t>(masked(crc32c(0, length))) + payload.before;
  for (std::int64_t record = 0; record < shape.samples; ++record) {
    file.append(head);
    const std::uint32_t crc = file.append_random(payload.image, crc32c, crc32c(0, payload.before));
    file.append(payload.after + stored<std::uint32_t>(masked(crc32c(crc, payload.after))));
  }
}

std::string index(const FileShape& shape) {
  const std::int64_t length = file_bytes(shape) / shape.samples;
  std::string lines;
  for (std::int64_t record = 0; record < shape.samples; ++record) {
    lines += fmt::format("{} {}\n", record * length, length);
  }
  return lines;
}

void read(Reader& file, std::int64_t number, std::int64_t count) {
  const std::int64_t record_bytes = file.size() / count;
  const std::int64_t start = number * record_bytes;
  const auto reject_size = [&] {
    file.reject(fmt::format(
        "it is cut off, or was made with another dataset.num_samples_per_file: its {} bytes are "
        "not {} of its records",
        file.size(), count));
  };
  if (file.size() % count != 0 || record_bytes < framing_bytes) {
    reject_if_gzipped(file);
    reject_size();
  }
  const auto length = file.number<std::int64_t>(start);
  if (masked(crc32c(0, stored<std::int64_t>(length))) != file.number<std::uint32_t>(start + 8)) {
    reject_if_gzipped(file);
    file.reject(fmt::format("it is corrupt: the length of record {} fails its checksum", number));
  }
  if (length != record_bytes - framing_bytes) {
    reject_size();
  }
  std::uint32_t crc = 0;
  file.scan(start + header_bytes, length,
            [&](std::string_view chunk) { crc = crc32c(crc, chunk); });
  if (masked(crc) != file.number<std::uint32_t>(start + header_bytes + length)) {
    file.reject(fmt::format("it is corrupt: record {} fails its checksum", number));
  }
}

}  // namespace gpubench::storage::tfrecord
