#include "suites/storage/quick.hpp"

#include <fmt/format.h>

#include <cmath>

#include <gpubench/detail/units.hpp>

#include "suites/storage/layout.hpp"
#include "suites/storage/training.hpp"
#include "suites/storage/validity.hpp"
#include "suites/storage/workloads.hpp"

namespace gpubench::storage {
namespace {

constexpr std::int64_t max_dataset_bytes = 1 << 30;
constexpr double max_writing_s = 5;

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
  } else if (model == "retinanet") {
    overrides.set("train.computation_time", compute_s / 4);
    overrides.set("reader.batch_size", stock["reader.batch_size"].integer() / 4);
  }
  if (rules_for(accelerator) == Rules::v3) {
    overrides.set("storage.storage_options.prefetch_window", 64 / 4);
  }
  Config config(model, accelerator, "quick", overrides);
  const auto steps = static_cast<std::int64_t>(std::ceil(quick_epoch_s(config) / config.compute_s));
  config.files = (steps * config.batch * accelerators - 1) / config.samples_per_file + 1;
  config.epochs = 6;  // the fewest samples that give an interval
  config.checkpointing.reset();
  steps_per_epoch(config, accelerators, 1);
  return config;
}

TemporaryDataset::TemporaryDataset(const Config& config, Store& store, Progress& progress)
    : scratch_(make_private_scratch(store)), dataset_{store, FileList()} {
  std::int64_t room = max_dataset_bytes;
  if (const auto space = store.space()) {
    room = std::min(room, static_cast<std::int64_t>(space->available / 2));
  }
  const Clock::time_point start = Clock::now();
  FileShapes shapes(config);
  for (std::int64_t number = 1, written = 0; number <= config.files; ++number) {
    const FileShape shape = shapes.next();
    const std::int64_t bytes = file_bytes(config, shape);
    written += bytes;
    if (number > 1 && (written > room || seconds_since(start) > max_writing_s)) {
      return;
    }
    const auto report = [&](std::int64_t /*bytes*/) {
      progress.update([&] { return "writing " + bytes_text(static_cast<double>(written)); });
    };
    const std::string path = scratch_->add(fmt::format("{}.{}", number, config.format));
    const std::unique_ptr<Writer> writer = store.create({.path = path,
                                                         .bytes = bytes,
                                                         .seed = static_cast<std::uint64_t>(number),
                                                         .is_scratch = true,
                                                         .on_written = report});
    write_data(config, *writer, shape);
    writer->sync_on_commit();
    writer->commit();
    dataset_.files.add(path);
  }
}

}  // namespace gpubench::storage
