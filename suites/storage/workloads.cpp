#include "suites/storage/workloads.hpp"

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

}  // namespace

Point stock_settings(const std::string& model, const std::string& accelerator) {
  return (model == "unet3d"      ? unet3d
          : model == "cosmoflow" ? cosmoflow
                                 : resnet50)(accelerator == "h100");
}

const Point& default_settings() {
  static const Point defaults{
      {"workflow.checkpoint", "false"},   {"dataset.num_subfolders_train", 0},
      {"dataset.record_length_stdev", 0}, {"reader.prefetch_size", 2},
      {"reader.sample_shuffle", "off"},   {"reader.shuffle_size", 1024}};
  return defaults;
}

}  // namespace gpubench::storage
