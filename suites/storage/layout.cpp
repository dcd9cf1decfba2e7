#include "suites/storage/layout.hpp"

#include <fmt/format.h>

#include <cmath>

namespace gpubench::storage {
namespace {

std::string padded(std::int64_t number, std::int64_t count) {
  return fmt::format("{:0{}}", number, fmt::formatted_size("{}", count));
}

}  // namespace

fs::path train_folder(const Config& config) {
  return config.root / "train";
}

fs::path index_folder(const Config& config) {
  return config.root / "index" / "train";
}

fs::path subfolder(const Config& config, std::int64_t number) {
  return config.subfolders > 1
             ? train_folder(config) / padded(number % config.subfolders, config.subfolders)
             : train_folder(config);
}

fs::path data_file(const Config& config, std::int64_t number) {
  return subfolder(config, number) /
         fmt::format("img_{}{}", padded(number, config.files), data_file_suffix(config));
}

std::string data_file_suffix(const Config& config) {
  return fmt::format("_of_{}.{}", config.files, config.format);
}

FileShapes::FileShapes(const Config& config)
    : side_(nominal_side(config)),
      spread_(config.record_deviation / (2 * std::sqrt(config.record_bytes))),
      samples_(config.samples_per_file) {}

double FileShapes::uniform() {
  const auto high = static_cast<double>(engine_() >> 5);
  const auto low = static_cast<double>(engine_() >> 6);
  return (high * 0x1p26 + low) / 0x1p53;
}

// The polar method gives two at a time, which NumPy hands out last first.
FileShape FileShapes::next() {
  double first = 0;
  double second = 0;
  double square = 0;
  while (square == 0 || square >= 1) {
    first = 2 * uniform() - 1;
    second = 2 * uniform() - 1;
    square = first * first + second * second;
  }
  const double factor = std::sqrt(-2 * std::log(square) / square);
  const auto length = [&](double draw) {
    return std::max<std::int64_t>(
        1, static_cast<std::int64_t>(static_cast<double>(side_) + spread_ * (factor * draw)));
  };
  return {length(second), length(first), samples_, side_};
}

std::int64_t file_bytes(const Config& config, const FileShape& shape) {
  if (config.is_jpeg()) {
    return jpeg::file_bytes(shape);
  }
  return (config.is_npz() ? npz::file_bytes : tfrecord::file_bytes)(shape);
}

void write_data(const Config& config, Writer& file, const FileShape& shape) {
  if (config.is_jpeg()) {
    jpeg::write(file, shape);
  } else {
    (config.is_npz() ? npz::write : tfrecord::write)(file, shape);
  }
}

std::int64_t nominal_side(const Config& config) {
  return static_cast<std::int64_t>(std::sqrt(config.record_bytes));
}

}  // namespace gpubench::storage
