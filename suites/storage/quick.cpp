#include "suites/storage/quick.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <cstring>

#include <gpubench/detail/units.hpp>
#include <gpubench/error.hpp>

#include "suites/storage/file_system.hpp"
#include "suites/storage/layout.hpp"
#include "suites/storage/training.hpp"
#include "suites/storage/validity.hpp"
#include "suites/storage/workloads.hpp"

namespace gpubench::storage {
namespace {

constexpr std::int64_t max_dataset_bytes = 1 << 30;
constexpr double max_writing_s = 5;

Descriptor unlinked_file(const fs::path& folder) {
  std::string path = folder / ".gpubench-XXXXXX";
  Descriptor file(mkostemp(path.data(), O_CLOEXEC));
  if (!file.is_open() || unlink(path.c_str()) != 0) {
    throw MachineError(
        fmt::format("{}: no file can be made there: {}", folder.string(), std::strerror(errno)));
  }
  return file;
}

}  // namespace

// Long enough that a run which meets its AU has the steps to be valid.
double quick_epoch_s(const Config& config) {
  return std::max(1.5, 1.25 * static_cast<double>(min_valid_steps(config)) * config.compute_s);
}

Config quick_config(const std::string& model, const std::string& accelerator,
                    std::int64_t accelerators, const std::string& folder) {
  // Long steps are shortened, and their bytes in proportion, so that an epoch has many steps.
  const Point stock = stock_settings(model, accelerator);
  const double compute_s = stock["train.computation_time"].real();
  Point overrides{{"dataset.data_folder", folder}};
  if (model == "unet3d") {
    overrides.set("train.computation_time", compute_s / 32);
    overrides.set("dataset.record_length", stock["dataset.record_length"].real() / 32);
  } else if (model == "resnet50") {
    overrides.set("train.computation_time", compute_s / 10);
    overrides.set("reader.batch_size", stock["reader.batch_size"].integer() / 10);
  }
  Config config(model, accelerator, "quick", overrides);
  const auto steps = static_cast<std::int64_t>(std::ceil(quick_epoch_s(config) / config.compute_s));
  config.files = (steps * config.batch * accelerators - 1) / config.samples_per_file + 1;
  config.epochs = 6;  // the fewest samples that give an interval
  config.checkpointing.reset();
  steps_per_epoch(config, accelerators, 1);
  return config;
}

TemporaryDataset::TemporaryDataset(const Config& config, Progress& progress)
    : dataset_{FileList("/proc/self/fd"), config.root} {
  raise_open_file_limit();
  const auto room = std::min<std::int64_t>(
      max_dataset_bytes, static_cast<std::int64_t>(space_in(config.root).available / 2));
  const Clock::time_point start = Clock::now();
  FileShapes shapes(config);
  for (std::int64_t written = 0; std::ssize(files_) < config.files;) {
    const FileShape shape = shapes.next();
    written += file_bytes(config, shape);
    if (!files_.empty() && (written > room || seconds_since(start) > max_writing_s)) {
      return;
    }
    files_.push_back(unlinked_file(config.root));
    FileWriter writer(files_.back(), config.root, files_.size(), [&](std::int64_t /*bytes*/) {
      progress.update([&] { return "writing " + bytes_text(static_cast<double>(written)); });
    });
    write_data(config, writer, shape);
    writer.sync();
    dataset_.files.add(std::to_string(files_.back().number()));
  }
}

}  // namespace gpubench::storage
