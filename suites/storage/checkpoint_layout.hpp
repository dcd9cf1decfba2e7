// The files of a Llama 3 checkpoint, as DeepSpeed would split them among the ranks and as DLIO
// sizes them.
#pragma once

#include <string>
#include <vector>

#include <gpubench/value.hpp>

namespace gpubench::storage {

inline const Values checkpoint_models{"llama3-8b", "llama3-70b", "llama3-405b", "llama3-1t"};
inline const Point checkpoint_model_aliases{
    {"8b", "llama3-8b"}, {"70b", "llama3-70b"}, {"405b", "llama3-405b"}, {"1t", "llama3-1t"}};

inline constexpr std::int64_t max_checkpoint_ranks = 1 << 16;

struct CheckpointFile {
  std::string name;
  std::int64_t bytes;
};

struct LlamaModel;

class CheckpointLayout {
 public:
  // With 0 ranks, as many as the closed category has. Each file gets 1/scale of its bytes, rounded
  // up. Throws UsageError if the ranks are no whole copies of the model.
  CheckpointLayout(const std::string& model, std::int64_t ranks, std::int64_t scale);

  std::string model() const;
  std::int64_t ranks() const { return ranks_; }
  std::int64_t closed_ranks() const;
  std::int64_t scale() const { return scale_; }
  std::int64_t total_bytes() const { return total_bytes_; }
  std::int64_t total_files() const { return total_files_; }

  // In the order in which it writes them.
  std::vector<CheckpointFile> files_of(std::int64_t rank) const;

 private:
  std::int64_t layer_bytes(std::int64_t layer) const;
  std::int64_t optimizer_bytes() const;

  const LlamaModel* model_;
  std::int64_t ranks_;
  std::int64_t scale_;
  std::int64_t total_bytes_ = 0;
  std::int64_t total_files_ = 0;
};

}  // namespace gpubench::storage
