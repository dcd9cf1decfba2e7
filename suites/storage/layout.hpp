// The names and sizes of a dataset's files, which are those of DLIO's.
#pragma once

#include <optional>
#include <random>

#include "suites/storage/config.hpp"
#include "suites/storage/formats.hpp"

namespace gpubench::storage {

fs::path train_folder(const Config& config);
fs::path index_folder(const Config& config);
fs::path subfolder(const Config& config, std::int64_t number);
fs::path data_file(const Config& config, std::int64_t number);

// How the names of all data files end. It holds their count.
std::string data_file_suffix(const Config& config);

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

std::int64_t file_bytes(const Config& config, const FileShape& shape);
void write_data(const Config& config, Writer& file, const FileShape& shape);

// The side of a sample's square, where the records do not vary.
std::int64_t nominal_side(const Config& config);

}  // namespace gpubench::storage
