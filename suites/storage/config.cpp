#include "suites/storage/config.hpp"

#include <fmt/format.h>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "suites/storage/workloads.hpp"

namespace gpubench::storage {
namespace {

Point merged(Point settings, const Point& overrides) {
  // A shorter record with the old spread would give files of any size.
  const Value* length = overrides.find("dataset.record_length");
  const Value* spread = settings.find("dataset.record_length_stdev");
  if (length != nullptr && spread != nullptr) {
    settings.set("dataset.record_length_stdev",
                 spread->real() * (length->real() / settings["dataset.record_length"].real()));
  }
  for (const auto& [key, value] : overrides) {
    settings.set(key, value);
  }
  return settings;
}

}  // namespace

Config::Config(std::string model_name, std::string accelerator_type, std::string category_name,
               Point changes)
    : model(std::move(model_name)),
      accelerator(std::move(accelerator_type)),
      category(std::move(category_name)),
      overrides(std::move(changes)),
      settings(merged(stock_settings(model, accelerator), overrides)) {
  const auto setting = [&](const char* key) -> const Value& {
    return settings.find(key) != nullptr ? settings[key] : default_settings()[key];
  };
  const auto folder = [&](const char* key) { return fs::path(home_expanded(setting(key).text())); };
  root = folder("dataset.data_folder");
  if (settings.find("storage.storage_root") != nullptr) {
    root = folder("storage.storage_root") / root;
  }
  root = root.has_filename() ? root : root.parent_path();
  format = setting("dataset.format").text();
  files = setting("dataset.num_files_train").integer();
  subfolders = setting("dataset.num_subfolders_train").integer();
  samples_per_file = setting("dataset.num_samples_per_file").integer();
  record_bytes = setting("dataset.record_length").real();
  record_deviation = setting("dataset.record_length_stdev").real();

  is_pytorch = setting("reader.data_loader") == "pytorch";
  batch = setting("reader.batch_size").integer();
  read_threads = setting("reader.read_threads").integer();
  prefetch = setting("reader.prefetch_size").integer();
  shuffle_buffer = is_pytorch || setting("reader.sample_shuffle") == "off"
                       ? 1
                       : setting("reader.shuffle_size").integer();

  epochs = setting("train.epochs").integer();
  compute_s = setting("train.computation_time").real();
  goal_percent = 100 * setting("metric.au").real();
  if (setting("workflow.checkpoint") == "true") {
    checkpointing = {folder("checkpoint.checkpoint_folder"),
                     setting("checkpoint.checkpoint_after_epoch").integer(),
                     setting("checkpoint.epochs_between_checkpoints").integer(),
                     setting("checkpoint.model_size").integer()};
  }

  if (setting("framework") != setting("reader.data_loader")) {
    throw UsageError(fmt::format("framework is {} and reader.data_loader is {}; set both to one",
                                 setting("framework").text(),
                                 setting("reader.data_loader").text()));
  }
  if (is_pytorch && !is_npz()) {
    throw UsageError(
        "the pytorch loader reads no tfrecord; set framework and reader.data_loader to tensorflow");
  }
  if (record_deviation > record_bytes) {
    throw UsageError("dataset.record_length_stdev is larger than dataset.record_length");
  }
}

std::int64_t Config::transfer_bytes(bool is_direct) const {
  if (const Value* given = settings.find("reader.transfer_size"); given != nullptr && *given != 0) {
    return (given->integer() + block_bytes - 1) / block_bytes * block_bytes;
  }
  constexpr std::int64_t dlio_default = 256 << 10;
  // Direct reads have no read-ahead to make larger requests of them.
  return is_direct && record_bytes * static_cast<double>(samples_per_file) > dlio_default
             ? 1 << 20
             : dlio_default;
}

}  // namespace gpubench::storage
