// The names and sizes of a dataset's files, which are those of DLIO's.
#pragma once

#include <optional>
#include <random>

#include "suites/storage/formats.hpp"

namespace gpubench::storage {

fs::path train_folder(const Config& config);
fs::path index_folder(const Config& config);
fs::path subfolder(const Config& config, std::int64_t number);
fs::path data_file(const Config& config, std::int64_t number);

// The shapes of files 0, 1, 2..., from NumPy's legacy normal stream with seed 10.
class FileShapes {
 public:
  explicit FileShapes(const Config& config);
  FileShape next();

 private:
  double uniform();

  std::int64_t side_;
  double spread_;
  std::int64_t samples_;
  std::mt19937 engine_{10};
};

inline std::int64_t file_bytes(const Config& config, const FileShape& shape) {
  return (config.is_npz() ? npz::file_bytes : tfrecord::file_bytes)(shape);
}

inline void write_data(const Config& config, FileWriter& file, const FileShape& shape) {
  (config.is_npz() ? npz::write : tfrecord::write)(file, shape);
}

}  // namespace gpubench::storage
