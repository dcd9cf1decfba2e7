// A workload with its overrides, in the terms that the code uses.
#pragma once

#include <optional>
#include <string>

#include <gpubench/value.hpp>

#include "suites/storage/location.hpp"
#include "suites/storage/rules.hpp"

namespace gpubench::storage {

// Transfers are multiples of this. Direct I/O may need more: see direct_io_alignment().
inline constexpr std::int64_t block_bytes = 4096;

struct Checkpointing {
  fs::path folder;
  std::int64_t first_epoch;
  std::int64_t epochs_between;
  std::int64_t model_bytes;
};

struct Config {
  // Throws UsageError if the overrides do not go together.
  Config(std::string model_name, std::string accelerator_type, std::string category_name,
         Point changes);

  bool is_npz() const { return format == "npz"; }
  bool is_jpeg() const { return format == "jpeg"; }
  bool is_tfrecord() const { return format == "tfrecord"; }
  std::int64_t transfer_bytes(bool is_direct) const;

  std::string model;
  std::string accelerator;
  Rules rules;
  std::string category;
  Point overrides;
  Point settings;  // the stock ones, overridden

  fs::path root;
  std::string format;
  std::int64_t files;
  std::int64_t subfolders;
  std::int64_t samples_per_file;
  double record_bytes;
  double record_deviation;

  bool is_pytorch;
  std::int64_t batch;
  std::int64_t read_threads;
  std::int64_t prefetch;
  std::int64_t window;  // files that a reading thread has in flight; 1 except on S3
  bool asks_for_direct_io;
  std::int64_t shuffle_buffer;  // in records; 1 if there is none

  std::int64_t epochs;
  double compute_s;
  double goal_percent;
  std::optional<Checkpointing> checkpointing;
};

}  // namespace gpubench::storage
