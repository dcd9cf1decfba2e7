// Which of a table's rows are kept for inference, and where.
#pragma once

#include <algorithm>

#include "kernels/tbe/model.hpp"
#include "suites/tbe/distributions.hpp"

namespace gpubench::tbe {

// `pruning` is the share of the rows that is dropped.
inline std::int64_t kept_rows(std::int64_t rows, double pruning) {
  const double kept = std::ceil(static_cast<double>(rows) * (1 - pruning));
  return std::max<std::int64_t>(static_cast<std::int64_t>(kept), 1);
}

// From an id to its row, or to `pruned`. The kept ids are random, and so is their order.
class RowMap {
 public:
  RowMap(std::int64_t rows, double pruning, RandomBits bits)
      : order_(rows, bits), kept_(kept_rows(rows, pruning)) {}

  GPUBENCH_HOST_DEVICE int operator()(std::int64_t id) const {
    const std::int64_t row = order_(id);
    return row < kept_ ? static_cast<int>(row) : pruned;
  }

 private:
  RandomPermutation order_;
  std::int64_t kept_;
};

}  // namespace gpubench::tbe
