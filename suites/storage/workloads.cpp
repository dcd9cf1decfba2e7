#include "suites/storage/workloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

namespace gpubench::storage {
namespace {

Point unet3d(bool is_h100) {
  return {{"model", "unet3d"},
          {"framework", "pytorch"},
          {"workflow.generate_data", "false"},
          {"workflow.train", "true"},
          {"workflow.checkpoint", "true"},
          {"dataset.data_folder", "data/unet3d/"},
          {"dataset.format", "npz"},
          {"dataset.num_files_train", 168},
          {"dataset.num_samples_per_file", 1},
          {"dataset.record_length", 146'600'628},
          {"dataset.record_length_stdev", 68'341'808},
          {"dataset.record_length_resize", 2'097'152},
          {"reader.data_loader", "pytorch"},
          {"reader.batch_size", 7},
          {"reader.read_threads", 4},
          {"reader.file_shuffle", "seed"},
          {"reader.sample_shuffle", "seed"},
          {"train.epochs", 5},
          {"train.computation_time", is_h100 ? 0.323 : 0.636},
          {"checkpoint.checkpoint_folder", "checkpoints/unet3d"},
          {"checkpoint.checkpoint_after_epoch", 5},
          {"checkpoint.epochs_between_checkpoints", 2},
          {"checkpoint.model_size", 499'153'191},
          {"metric.au", 0.9}};
}

Point cosmoflow(bool is_h100) {
  return {{"model", "cosmoflow"},
          {"framework", "tensorflow"},
          {"workflow.generate_data", "false"},
          {"workflow.train", "true"},
          {"dataset.data_folder", "data/cosmoflow"},
          {"dataset.format", "tfrecord"},
          {"dataset.num_files_train", 524'288},
          {"dataset.num_samples_per_file", 1},
          {"dataset.record_length", 2'828'486},
          {"dataset.record_length_stdev", 71'311},
          {"reader.data_loader", "tensorflow"},
          {"reader.batch_size", 1},
          {"reader.read_threads", 4},
          {"reader.file_shuffle", "seed"},
          {"reader.sample_shuffle", "seed"},
          {"reader.shuffle_size", 2},
          {"train.epochs", 5},
          {"train.computation_time", is_h100 ? 0.0035 : 0.00551},
          {"metric.au", 0.7}};
}

Point resnet50(bool is_h100) {
  Point settings{{"model", "resnet50"},
                 {"framework", "tensorflow"},
                 {"workflow.generate_data", "false"},
                 {"workflow.train", "true"},
                 {"dataset.data_folder", "data/resnet50"},
                 {"dataset.format", "tfrecord"},
                 {"dataset.num_files_train", 1024},
                 {"dataset.num_samples_per_file", 1251},
                 {"dataset.record_length", 114'660.07},
                 {"dataset.record_length_resize", 150'528},
                 {"reader.data_loader", "tensorflow"},
                 {"reader.batch_size", 400},
                 {"reader.read_threads", 8},
                 {"reader.computation_threads", 8},
                 {"train.epochs", 5},
                 {"train.computation_time", is_h100 ? 0.224 : 0.435},
                 {"metric.au", 0.9}};
  if (!is_h100) {
    settings.set("reader.dont_use_mmap", "true");
  }
  return settings;
}

Point unet3d_b200() {
  Point settings;
  for (const auto& [key, value] : unet3d(true)) {
    if (!key.starts_with("checkpoint.")) {
      settings.set(key, value);
    }
  }
  settings.set("workflow.checkpoint", "false");
  settings.set("dataset.num_files_train", 7200);
  settings.set("train.computation_time", 0.162);
  return settings;
}

Point retinanet(bool is_b200) {
  return {{"model", "retinanet"},
          {"framework", "pytorch"},
          {"workflow.generate_data", "false"},
          {"workflow.train", "true"},
          {"workflow.checkpoint", "false"},
          {"dataset.data_folder", "data/retinanet"},
          {"dataset.format", "jpeg"},
          {"dataset.num_files_train", 1'170'301},
          {"dataset.num_samples_per_file", 1},
          {"dataset.record_length", 322'957},
          {"reader.data_loader", "pytorch"},
          {"reader.batch_size", is_b200 ? 24 : 32},
          {"reader.read_threads", 8},
          {"reader.file_shuffle", "seed"},
          {"reader.sample_shuffle", "seed"},
          {"train.epochs", 8},
          {"train.computation_time", is_b200 ? 0.04755 : 0.0634},
          {"metric.au", 0.85}};
}

constexpr std::array<std::pair<const char*, const char*>, 3> renamed_keys{
    {{"dataset.record_length", "dataset.record_length_bytes"},
     {"dataset.record_length_stdev", "dataset.record_length_bytes_stdev"},
     {"dataset.record_length_resize", "dataset.record_length_bytes_resize"}}};

}  // namespace

Values accelerators_for(const std::string& model) {
  if (model == "retinanet") {
    return {"b200", "mi355"};
  }
  return model == "unet3d" ? Values{"h100", "a100", "b200"} : Values{"h100", "a100"};
}

Point stock_settings(const std::string& model, const std::string& accelerator) {
  if (const Values known = accelerators_for(model);
      std::ranges::count(known, Value(accelerator)) == 0) {
    std::string names;
    for (const Value& name : known) {
      names += (names.empty() ? "" : ", ") + name.text();
    }
    throw UsageError(fmt::format("MLPerf Storage has no {} on {}; its accelerators are {}", model,
                                 accelerator, names));
  }
  if (rules_for(accelerator) == Rules::v3) {
    return model == "unet3d" ? unet3d_b200() : retinanet(accelerator == "b200");
  }
  return (model == "unet3d"      ? unet3d
          : model == "cosmoflow" ? cosmoflow
                                 : resnet50)(accelerator == "h100");
}

const Point& default_settings() {
  static const Point defaults{
      {"workflow.checkpoint", "false"},   {"dataset.num_subfolders_train", 0},
      {"dataset.record_length_stdev", 0}, {"reader.prefetch_size", 2},
      {"reader.sample_shuffle", "off"},   {"reader.shuffle_size", 1024},
      {"reader.odirect", "false"},        {"storage.storage_type", "local_fs"}};
  return defaults;
}

std::string published_key(const std::string& key, Rules rules) {
  for (const auto& [old_key, new_key] : renamed_keys) {
    if (rules != Rules::v1 && key == old_key) {
      return new_key;
    }
  }
  return key;
}

std::string v1_key(const std::string& key) {
  for (const auto& [old_key, new_key] : renamed_keys) {
    if (same_name(key, new_key)) {
      return old_key;
    }
  }
  return key;
}

}  // namespace gpubench::storage
