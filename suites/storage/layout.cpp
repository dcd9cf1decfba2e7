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
         fmt::format("img_{}_of_{}.{}", padded(number, config.files), config.files, config.format);
}

FileShapes::FileShapes(const Config& config)
    : side_(static_cast<std::int64_t>(std::sqrt(config.record_bytes))),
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

}  // namespace gpubench::storage
