#include "suites/storage/config.hpp"

#include <fmt/format.h>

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

constexpr const char* window_key = "storage.storage_options.prefetch_window";

std::int64_t prefetch_window(const Point& settings, Rules rules) {
  const Value* const given = settings.find(window_key);
  const std::int64_t unset = rules == Rules::v3 ? 64 : 1;
  return given != nullptr ? given->integer() : unset;
}

void refuse_later_settings(const Config& config) {
  for (const char* key : {"reader.odirect", window_key}) {
    if (config.rules == Rules::v1 && config.category != "scaled" &&
        config.overrides.find(key) != nullptr) {
      throw UsageError(
          fmt::format("{} is not in MLPerf Storage v1.0's rules; it needs --category scaled", key));
    }
  }
}

}  // namespace

Config::Config(std::string model_name, std::string accelerator_type, std::string category_name,
               Point changes)
    : model(std::move(model_name)),
      accelerator(std::move(accelerator_type)),
      rules(rules_for(accelerator)),
      category(std::move(category_name)),
      overrides(std::move(changes)),
      settings(merged(stock_settings(model, accelerator), overrides)) {
  const auto setting = [&](const char* key) -> const Value& {
    return settings.find(key) != nullptr ? settings[key] : default_settings()[key];
  };
  const Value* const storage_root = settings.find("storage.storage_root");
  root = location_of(setting("dataset.data_folder").text(),
                     storage_root != nullptr ? location_of(storage_root->text()) : "");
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
  window = is_s3(root) ? prefetch_window(settings, rules) : 1;
  asks_for_direct_io = setting("reader.odirect") == "true";
  shuffle_buffer = is_pytorch || setting("reader.sample_shuffle") == "off"
                       ? 1
                       : setting("reader.shuffle_size").integer();

  epochs = setting("train.epochs").integer();
  compute_s = setting("train.computation_time").real();
  goal_percent = 100 * setting("metric.au").real();
  if (setting("workflow.checkpoint") == "true") {
    checkpointing = {location_of(setting("checkpoint.checkpoint_folder").text()),
                     setting("checkpoint.checkpoint_after_epoch").integer(),
                     setting("checkpoint.epochs_between_checkpoints").integer(),
                     setting("checkpoint.model_size").integer()};
  }

  if (setting("framework") != setting("reader.data_loader")) {
    throw UsageError(fmt::format("framework is {} and reader.data_loader is {}; set both to one",
                                 setting("framework").text(),
                                 setting("reader.data_loader").text()));
  }
  if (is_pytorch && is_tfrecord()) {
    throw UsageError(
        "the pytorch loader reads no tfrecord; set framework and reader.data_loader to tensorflow");
  }
  if (is_jpeg() && samples_per_file != 1) {
    throw UsageError("a jpeg file is one sample; set dataset.num_samples_per_file to 1");
  }
  if (setting("storage.storage_type") == "s3" && !is_s3(root)) {
    throw UsageError(
        "storage.storage_type is 's3', so write storage.storage_root or dataset.data_folder as "
        "s3://bucket/prefix");
  }
  refuse_later_settings(*this);
  if (record_deviation > record_bytes) {
    throw UsageError("dataset.record_length_stdev is larger than dataset.record_length");
  }
}

std::int64_t Config::transfer_bytes(bool is_direct) const {
  if (const Value* given = settings.find("reader.transfer_size"); given != nullptr && *given != 0) {
    return (given->integer() + block_bytes - 1) / block_bytes * block_bytes;
  }
  constexpr std::int64_t dlio_default = 256 << 10;
  // Direct reads have no read-ahead to make larger requests of them, and a jpeg is read whole.
  const bool is_large = record_bytes * static_cast<double>(samples_per_file) > dlio_default;
  return is_large && (is_direct || is_jpeg()) ? 1 << 20 : dlio_default;
}

}  // namespace gpubench::storage
