#include "suites/storage/overrides.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <gpubench/command.hpp>
#include <gpubench/detail/text.hpp>

#include "suites/storage/workloads.hpp"

namespace gpubench::storage {
namespace {

struct Parameter {
  std::string key;
  Value first_category;
  Value::Kind kind;
  Domain domain{};
};

const std::vector<Parameter>& parameters() {
  using enum Value::Kind;
  const Domain frameworks{.choices = {"pytorch", "tensorflow"}};
  static const std::vector<Parameter> all{
      {"dataset.num_files_train", "closed", integer, {1, max_files}},
      {"dataset.num_subfolders_train", "closed", integer, {0, 100'000}},
      {"dataset.data_folder", "closed", text},
      {"reader.read_threads", "closed", integer, {0, 1024}},
      {"reader.computation_threads", "closed", integer, {0, 1024}},
      {"reader.transfer_size", "closed", integer, {0, 0x1p28}},
      {"reader.prefetch_size", "closed", integer, {0, 100'000}},
      {"checkpoint.checkpoint_folder", "closed", text},
      {"storage.storage_type", "closed", text, {.choices = {"local_fs", "parallel_fs", "s3"}}},
      {"storage.storage_root", "closed", text},
      {"reader.odirect", "closed", text, {.choices = {"true", "false"}}},
      {"storage.storage_options.prefetch_window", "closed", integer, {1, 1024}},
      {"framework", "open", text, frameworks},
      {"dataset.format", "open", text, {.choices = {"npz", "tfrecord", "jpeg"}}},
      {"dataset.num_samples_per_file", "open", integer, {1, 1e6}},
      {"reader.data_loader", "open", text, frameworks},
      {"dataset.record_length", "scaled", real, {1, 0x1p28}},
      {"dataset.record_length_stdev", "scaled", real, {0, 0x1p28}},
      {"reader.batch_size", "scaled", integer, {1, 1e6}},
      {"train.epochs", "scaled", integer, {1, 10'000}},
      {"train.computation_time", "scaled", real, {0, 3600}},
      {"checkpoint.model_size", "scaled", integer, {1024, 0x1p44}}};
  return all;
}

bool allows(const std::string& category, const Parameter& parameter) {
  return std::ranges::find(categories, parameter.first_category) <=
         std::ranges::find(categories, Value(category));
}

const Parameter& allowed_parameter(const std::string& category, const std::string& key) {
  std::vector<std::string> allowed;
  for (const Parameter& parameter : parameters()) {
    if (same_name(parameter.key, key)) {
      if (!allows(category, parameter)) {
        throw UsageError(fmt::format("{} is not allowed in the {} category; it needs --category {}",
                                     parameter.key, category, parameter.first_category.text()));
      }
      return parameter;
    }
    if (allows(category, parameter)) {
      allowed.push_back(parameter.key);
    }
  }
  throw UsageError(fmt::format("'{}' is not allowed in the {} category; {}", key, category,
                               suggestion(key, allowed)));
}

}  // namespace

std::pair<std::string, std::string> split_override(const std::string& text) {
  const auto halves = split_assignment(text);
  if (!halves) {
    throw UsageError(fmt::format("--param '{}': write KEY=VALUE", text));
  }
  return *halves;
}

Point read_overrides(const std::string& category, const std::vector<std::string>& texts) {
  Point overrides;
  for (const std::string& text : texts) {
    const auto [key, typed] = split_override(text);
    const Parameter& parameter = allowed_parameter(category, v1_key(key));
    const Value value = read_value(parameter.key, typed, parameter.kind, parameter.domain);
    if (category == "closed" && parameter.key == "reader.prefetch_size" && value.integer() > 2) {
      throw UsageError("reader.prefetch_size is at most 2 in the closed category");
    }
    overrides.set(parameter.key, value);
  }
  return overrides;
}

}  // namespace gpubench::storage
