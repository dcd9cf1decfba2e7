// Every division rounds down, term by term, as the published sizes require.
#include "suites/storage/checkpoint_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <gpubench/error.hpp>

namespace gpubench::storage {

struct LlamaModel {
  std::string_view name;
  std::int64_t hidden;
  std::int64_t feed_forward;
  std::int64_t layers;
  std::int64_t heads;
  std::int64_t key_value_heads;
  std::int64_t tensor_parallel;
  std::int64_t pipeline_parallel;
  std::int64_t data_parallel;  // in the closed category
  int zero_stage;              // 3 shards the weights among the copies; 1 only the optimizer

  std::int64_t ranks_of_a_copy() const { return tensor_parallel * pipeline_parallel; }
  std::int64_t key_value_width() const { return hidden / heads * key_value_heads; }
};

namespace {

constexpr std::int64_t vocabulary = 128'256;

constexpr std::array<LlamaModel, 4> llama_models{
    {{"llama3-8b", 4096, 14'336, 32, 32, 8, 1, 1, 8, 3},
     {"llama3-70b", 8192, 28'672, 80, 128, 8, 8, 1, 8, 3},
     {"llama3-405b", 16'384, 53'248, 126, 128, 8, 8, 32, 2, 1},
     {"llama3-1t", 25'872, 98'304, 128, 192, 32, 8, 64, 2, 1}}};

// Layer 0 is the embedding, and the last two are the output's projection and norm.
std::vector<std::int64_t> layers_of_stage(const LlamaModel& model, std::int64_t stage) {
  const auto first_of = [&](std::int64_t number) {
    return 1 + number * (model.layers / model.pipeline_parallel) +
           std::min(number, model.layers % model.pipeline_parallel);
  };
  const std::int64_t end = first_of(stage + 1) + (stage + 1 == model.pipeline_parallel ? 2 : 0);
  std::vector<std::int64_t> layers;
  for (std::int64_t layer = stage == 0 ? 0 : first_of(stage); layer < end; ++layer) {
    layers.push_back(layer);
  }
  return layers;
}

}  // namespace

CheckpointLayout::CheckpointLayout(const std::string& model, std::int64_t ranks, std::int64_t scale)
    : model_(std::ranges::find(llama_models, model, &LlamaModel::name)),
      ranks_(ranks > 0 ? ranks : closed_ranks()),
      scale_(scale) {
  if (ranks_ % model_->ranks_of_a_copy() != 0) {
    throw UsageError(fmt::format(
        "a copy of {} takes {} processes, so their count must be a multiple of that; closed has {}",
        model, model_->ranks_of_a_copy(), closed_ranks()));
  }
  for (std::int64_t rank = 0; rank < ranks_; ++rank) {
    for (const CheckpointFile& file : files_of(rank)) {
      total_bytes_ += file.bytes;
      ++total_files_;
    }
  }
}

std::string CheckpointLayout::model() const {
  return std::string(model_->name);
}

std::int64_t CheckpointLayout::closed_ranks() const {
  return model_->ranks_of_a_copy() * model_->data_parallel;
}

std::vector<CheckpointFile> CheckpointLayout::files_of(std::int64_t rank) const {
  const std::int64_t place = rank % model_->ranks_of_a_copy();
  const std::int64_t copy = rank / model_->ranks_of_a_copy();
  const std::string stem = fmt::format("zero_pp_rank_{}_mp_rank_{}", copy, place);
  std::vector<CheckpointFile> files;
  if (model_->zero_stage == 3) {
    files.push_back({stem + "_model_states.pt", 0});
  }
  for (const std::int64_t layer : layers_of_stage(*model_, place / model_->tensor_parallel)) {
    if (model_->zero_stage == 3) {
      files.front().bytes += layer_bytes(layer);
    } else if (copy == 0) {
      files.push_back(
          {fmt::format("layer_{}-model_{}_model_states.pt", layer, place), layer_bytes(layer)});
    }
  }
  files.push_back({stem + "_optim_states.pt", optimizer_bytes()});
  for (CheckpointFile& file : files) {
    file.bytes = (file.bytes + scale_ - 1) / scale_;
  }
  return files;
}

// Of one rank's part, in 16-bit weights.
std::int64_t CheckpointLayout::layer_bytes(std::int64_t layer) const {
  const std::int64_t hidden = model_->hidden;
  const std::int64_t shards = model_->zero_stage == 3 ? ranks_ / model_->ranks_of_a_copy() : 1;
  const auto matrix = [&](std::int64_t columns) {
    return hidden * columns / model_->tensor_parallel / shards;
  };
  const std::int64_t norm = hidden / shards;
  if (layer == 0 || layer == model_->layers + 1) {
    return 2 * matrix(vocabulary);
  }
  if (layer == model_->layers + 2) {
    return 2 * norm;
  }
  return 2 * (2 * norm + matrix(hidden + 2 * model_->key_value_width()) + matrix(hidden) +
              matrix(2 * model_->feed_forward) + matrix(model_->feed_forward));
}

// Adam keeps three 32-bit numbers for each parameter.
std::int64_t CheckpointLayout::optimizer_bytes() const {
  const std::int64_t hidden = model_->hidden;
  const std::int64_t of_a_layer =
      hidden * (2 + 2 * hidden + 2 * model_->key_value_width() + 3 * model_->feed_forward);
  const std::int64_t parameters = 2 * vocabulary * hidden + hidden + model_->layers * of_a_layer;
  return 12 * (parameters / ranks_ + 5 * hidden);
}

}  // namespace gpubench::storage
