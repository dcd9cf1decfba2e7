// What both benchmarks share: their axes, their input, and how the host's threads split the rows.
#pragma once

#include <cmath>

#include <gpubench/gpubench.hpp>

#include "kernels/softmax/softmax.hpp"

namespace gpubench::softmax {

inline const Domain batch_domain{.most = 0x1p34, .host_limit = 16};
inline const Domain length_domain{.most = static_cast<double>(max_row_length)};
inline constexpr std::int64_t default_batch = 4096;
inline constexpr std::int64_t default_length = 128256;

inline Shape shape_of(const Case& c) {
  return {c.integer("batch"), c.integer("V")};
}

// Far beyond what exp() can take unless the row's maximum is subtracted first.
struct OffsetRows {
  Normal logits;
  std::int64_t length;
  float even_offset;

  GPUBENCH_HOST_DEVICE float operator()(std::int64_t i) const {
    return logits(i) + (i / length % 2 == 0 ? even_offset : -even_offset);
  }
};

// -inf at random places, and in the first half of every other row, so that whole threads and blocks
// see nothing else. A row's last element stays finite.
struct MaskedRows {
  Normal logits;
  std::int64_t length;

  GPUBENCH_HOST_DEVICE float operator()(std::int64_t i) const {
    const std::int64_t row = i / length;
    const std::int64_t column = i - row * length;
    const bool is_masked = (row % 2 == 0 && column < length / 2) || (logits.bits(i) & 7U) == 0;
    return is_masked && column != length - 1 ? -HUGE_VALF : logits(i);
  }
};

inline Normal logits_for(Case& c) {
  return c.normal(0, 4);
}

template <class T>
void also_check_hard_rows(Case& c, Buffer<T> x, Shape shape) {
  const Normal logits = logits_for(c);
  c.also_check_with("rows offset by ±1e4", x, OffsetRows{logits, shape.length, 1e4F});
  if (shape.rows == 1) {
    c.also_check_with("a row offset by -1e4", x, OffsetRows{logits, shape.length, -1e4F});
  }
  c.also_check_with("rows that hold -inf", x, MaskedRows{logits, shape.length});
}

// action(first row, shape of the part) on each of the host's threads.
void over_host_threads(Shape shape, const auto& action) {
  split_over_threads(shape.rows, shape.length, [&](std::int64_t begin, std::int64_t end) {
    action(begin, Shape{end - begin, shape.length});
  });
}

}  // namespace gpubench::softmax
