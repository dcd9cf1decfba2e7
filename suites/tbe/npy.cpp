#include "suites/tbe/npy.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <gpubench/error.hpp>

namespace gpubench::tbe {
namespace {

class NpyFile {
 public:
  explicit NpyFile(const std::string& path) : path_(path) {
    std::error_code error;
    left_ = std::filesystem::file_size(path, error);
    require(!error, error.message());
    file_.open(path, std::ios::binary);
    require(file_.is_open(), std::strerror(errno));
  }

  void require(bool holds, const std::string& otherwise) const {
    if (!holds) {
      throw UsageError(path_ + ": " + otherwise);
    }
  }

  std::uint64_t bytes_left() const { return left_; }

  std::string take(std::uint64_t count, const std::string& part) {
    require(count <= left_, "it is cut off in its " + part + ", which needs " +
                                std::to_string(count) + " bytes and has " + std::to_string(left_));
    std::string bytes(count, '\0');
    require(!file_.read(bytes.data(), std::ssize(bytes)).fail(), "it cannot be read");
    left_ -= count;
    return bytes;
  }

 private:
  std::string path_;
  std::ifstream file_;
  std::uint64_t left_ = 0;
};

std::uint64_t number_in(std::string_view bytes, bool is_big_endian = false) {
  std::uint64_t number = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    number =
        number << 8 | static_cast<unsigned char>(bytes[is_big_endian ? i : bytes.size() - 1 - i]);
  }
  return number;
}

// The header is a Python dict: {'descr': '<i8', 'fortran_order': False, 'shape': (3,), }
std::string entry_of(std::string header, const std::string& opening, char closing) {
  std::erase(header, ' ');
  std::ranges::replace(header, '"', '\'');
  const std::size_t found = header.find(opening);
  if (found == std::string::npos) {
    return "";
  }
  const std::size_t begin = found + opening.size();
  return header.substr(begin, std::min<std::size_t>(header.find(closing, begin) - begin, 60));
}

}  // namespace

std::vector<std::int64_t> read_npy_integers(const std::string& path, std::int64_t max_count) {
  NpyFile file(path);
  const std::string magic = "\x93NUMPY";
  file.require(
      file.take(std::min<std::uint64_t>(magic.size(), file.bytes_left()), "start") == magic,
      "it is no .npy file; write it with numpy.save()");
  const int version = static_cast<unsigned char>(file.take(2, "header").front());
  file.require(version >= 1 && version <= 3,
               "version " + std::to_string(version) + " of .npy is unknown");
  const std::uint64_t header_bytes = number_in(file.take(version == 1 ? 2 : 4, "header"));
  file.require(header_bytes < 1 << 16, "its header is too long for a list of integers");
  const std::string header = file.take(header_bytes, "header");

  const std::string type = entry_of(header, "'descr':'", '\'');
  const bool is_integer = type.size() == 3 &&
                          std::string_view("<>|").find(type[0]) != std::string_view::npos &&
                          (type[1] == 'i' || type[1] == 'u') &&
                          std::string_view("1248").find(type[2]) != std::string_view::npos;
  file.require(is_integer, "it holds '" + type + "', and integers are needed");
  const std::string shape = entry_of(header, "'shape':(", ')');
  std::int64_t count = -1;
  const char* const rest = std::from_chars(shape.data(), shape.data() + shape.size(), count).ptr;
  file.require(count >= 0 && std::string_view(rest) == ",",
               "its shape is (" + shape + "), and one dimension is needed");
  file.require(count <= max_count, "it holds " + std::to_string(count) +
                                       " numbers, and the limit is " + std::to_string(max_count));

  const std::size_t width = type[2] - '0';
  const std::string data = file.take(count * width, "data");
  file.require(file.bytes_left() == 0, std::to_string(file.bytes_left()) +
                                           " bytes follow its data; save one array to a file");
  const std::size_t sign_shift = type[1] == 'i' ? 64 - 8 * width : 0;
  std::vector<std::int64_t> numbers(count);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::uint64_t raw =
        number_in(std::string_view(data).substr(i * width, width), type[0] == '>');
    numbers[i] = static_cast<std::int64_t>(raw << sign_shift) >> sign_shift;
  }
  return numbers;
}

}  // namespace gpubench::tbe
