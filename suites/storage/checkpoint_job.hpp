// What a run of the checkpoint benchmark is to do.
#pragma once

#include <optional>

#include "suites/storage/checkpoint_layout.hpp"

namespace gpubench::storage {

struct CheckpointJob {
  static constexpr std::int64_t stock_count = 10;
  static constexpr double stock_pause_s = 5;
  static constexpr std::int64_t max_count = 1000;

  CheckpointLayout layout;
  std::int64_t count = stock_count;  // written, and then read in the same order
  double pause_s = stock_pause_s;    // before each write and read
  std::string category = first_category();
  std::optional<double> max_writing_s{};  // after which no further one is begun; for one process

  bool is_quick() const { return category == "quick"; }
  bool follows_the_rules() const { return category == "closed" || category == "open"; }

  // The strictest that allows this job.
  std::string first_category() const {
    if (layout.scale() != 1 || count != stock_count || pause_s != stock_pause_s ||
        layout.ranks() < layout.closed_ranks()) {
      return "scaled";
    }
    return layout.ranks() == layout.closed_ranks() ? "closed" : "open";
  }
};

}  // namespace gpubench::storage
