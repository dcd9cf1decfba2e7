// Rows are taken in chunks that stay in L1. A chunk is summed in float, in independent lanes that
// the compiler can vectorise without reordering anything; the chunks are summed in double.
#include "kernels/softmax/host.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "kernels/softmax/host_math.hpp"
#include "kernels/softmax/shape.hpp"

namespace gpubench::softmax::host {
namespace {

constexpr float minus_infinity = -std::numeric_limits<float>::infinity();
constexpr int chunk_length = 1024;
constexpr int lanes = 32;

template <class Visit>
void for_each_chunk(std::int64_t length, Visit visit) {
  for (std::int64_t first = 0; first < length; first += chunk_length) {
    visit(first, static_cast<int>(std::min<std::int64_t>(chunk_length, length - first)));
  }
}

// Calls visit(offset of the row).
template <class Visit>
void for_each_row(Shape shape, Visit visit) {
  if (has_elements(shape)) {
    for (std::int64_t row = 0; row < shape.rows; ++row) {
      visit(row * shape.length);
    }
  }
}

template <class T, class Combine>
float reduce(const T* x, std::int64_t count, float identity, Combine combine) {
  float result = identity;
  std::int64_t i = 0;
  if (count >= lanes) {
    std::array<float, lanes> of_lane{};
    of_lane.fill(identity);
    for (; i + lanes <= count; i += lanes) {
      for (int lane = 0; lane < lanes; ++lane) {
        of_lane[lane] = combine(of_lane[lane], load(x + i + lane));
      }
    }
    for (const float value : of_lane) {
      result = combine(result, value);
    }
  }
  for (; i < count; ++i) {
    result = combine(result, load(x + i));
  }
  return result;
}

// Ignores NaN, which reaches the result through the sum.
template <class T>
float max_of(const T* x, std::int64_t count) {
  return reduce(x, count, minus_infinity, [](float a, float b) { return a < b ? b : a; });
}

// With 0 in place of -inf, a chunk holding only -inf sums to 0 and not to NaN.
float shift_for(float max) {
  return max == minus_infinity ? 0.0F : max;
}

// Leaves one chunk's exp(x - max) in `exps` and returns their sum.
template <class T>
float exponentiate(const T* x, int count, float max, float* exps) {
  const float shift = shift_for(max);
  for (int i = 0; i < count; ++i) {
    exps[i] = vector_exp(load(x + i) - shift);
  }
  return reduce(exps, count, 0.0F, [](float a, float b) { return a + b; });
}

struct Partial {
  float max = minus_infinity;
  double sum = 0;  // of exp(x - max)

  void raise_max(float candidate) {
    if (candidate > max) {
      sum *= std::exp(static_cast<double>(max) - candidate);
      max = candidate;
    }
  }

  template <class T>
  void add_chunk(const T* x, int count) {
    std::array<float, chunk_length> exps;
    sum += exponentiate(x, count, max, exps.data());
  }
};

template <class T>
Partial sum_pass(const T* x, std::int64_t length, float max) {
  Partial partial{.max = max};
  for_each_chunk(length,
                 [&](std::int64_t first, int count) { partial.add_chunk(x + first, count); });
  return partial;
}

template <class T, class Out>
void write_pass(const T* x, Out* y, std::int64_t length, Partial total) {
  const float shift = shift_for(total.max);
  const auto scale = static_cast<float>(1 / total.sum);
  for (std::int64_t i = 0; i < length; ++i) {
    store_probability(y + i, vector_exp(load(x + i) - shift) * scale);
  }
}

// The k best elements so far, best first. NaN ranks as -inf.
class RunningTopK {
 public:
  explicit RunningTopK(int k) : k_(k) {}

  // Chunks must come in order: that is what puts the first of equal values first.
  template <class T>
  void offer_chunk(const T* row, std::int64_t first, int count, float chunk_max) {
    for (std::int64_t i = first; i < first + count && admits(chunk_max); ++i) {
      const float value = load(row + i);
      if (admits(value)) {
        insert(std::max(minus_infinity, value), static_cast<std::int32_t>(i));
      }
    }
  }

  const float* values() const { return values_.data(); }
  const std::int32_t* positions() const { return positions_.data(); }

 private:
  bool admits(float value) const { return size_ < k_ || value > values_[k_ - 1]; }

  void insert(float value, std::int32_t position) {
    size_ = std::min(size_ + 1, k_);
    int rank = size_ - 1;
    for (; rank > 0 && values_[rank - 1] < value; --rank) {
      values_[rank] = values_[rank - 1];
      positions_[rank] = positions_[rank - 1];
    }
    values_[rank] = value;
    positions_[rank] = position;
  }

  int k_;
  int size_ = 0;
  std::array<float, max_k> values_{};
  std::array<std::int32_t, max_k> positions_{};
};

}  // namespace

template <class T>
void naive(const T* x, T* y, Shape shape) {
  for_each_row(shape, [&](std::int64_t row) {
    write_pass(x + row, y + row, shape.length, sum_pass(x + row, shape.length, 0.0F));
  });
}

template <class T>
void safe(const T* x, T* y, Shape shape) {
  for_each_row(shape, [&](std::int64_t row) {
    const float max = max_of(x + row, shape.length);
    write_pass(x + row, y + row, shape.length, sum_pass(x + row, shape.length, max));
  });
}

template <class T>
void online(const T* x, T* y, Shape shape) {
  for_each_row(shape, [&](std::int64_t row) {
    Partial partial;
    for_each_chunk(shape.length, [&](std::int64_t first, int count) {
      partial.raise_max(max_of(x + row + first, count));
      partial.add_chunk(x + row + first, count);
    });
    write_pass(x + row, y + row, shape.length, partial);
  });
}

template <class T>
void tuned(const T* x, T* y, Shape shape) {
  std::vector<float> buffer;  // a 16-bit y would round the exponentials, and then round again
  for_each_row(shape, [&](std::int64_t row) {
    float* exps = nullptr;
    if constexpr (std::is_same_v<T, float>) {
      exps = y + row;
    } else {
      buffer.resize(shape.length);
      exps = buffer.data();
    }
    const float max = max_of(x + row, shape.length);
    double sum = 0;
    for_each_chunk(shape.length, [&](std::int64_t first, int count) {
      sum += exponentiate(x + row + first, count, max, exps + first);
    });
    const auto scale = static_cast<float>(1 / sum);
    for (std::int64_t i = 0; i < shape.length; ++i) {
      store_probability(y + row + i, exps[i] * scale);
    }
  });
}

template <class T>
void top_k_fused(const T* x, TopK top, Shape shape) {
  check_k(top.k, shape);
  for_each_row(shape, [&](std::int64_t row) {
    Partial partial;
    RunningTopK best(top.k);
    for_each_chunk(shape.length, [&](std::int64_t first, int count) {
      const float chunk_max = max_of(x + row + first, count);
      partial.raise_max(chunk_max);
      partial.add_chunk(x + row + first, count);
      best.offer_chunk(x + row, first, count, chunk_max);
    });
    const std::int64_t out = row / shape.length * top.k;
    write_pass(best.values(), top.probabilities + out, top.k, partial);
    std::copy_n(best.positions(), top.k, top.positions + out);
  });
}

template <class T>
void top_k_unfused(const T* x, T* y, TopK top, Shape shape) {
  check_k(top.k, shape);
  host::tuned(x, y, shape);
  for_each_row(shape, [&](std::int64_t row) {
    RunningTopK best(top.k);
    for_each_chunk(shape.length, [&](std::int64_t first, int count) {
      best.offer_chunk(x + row, first, count, max_of(x + row + first, count));
    });
    const std::int64_t out = row / shape.length * top.k;
    for (int rank = 0; rank < top.k; ++rank) {
      top.positions[out + rank] = best.positions()[rank];
      top.probabilities[out + rank] = load(y + row + best.positions()[rank]);
    }
  });
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define INSTANTIATE(T)                              \
  template void naive(const T*, T*, Shape);         \
  template void safe(const T*, T*, Shape);          \
  template void online(const T*, T*, Shape);        \
  template void tuned(const T*, T*, Shape);         \
  template void top_k_fused(const T*, TopK, Shape); \
  template void top_k_unfused(const T*, T*, TopK, Shape);
// NOLINTEND(bugprone-macro-parentheses)
INSTANTIATE(float)
INSTANTIATE(f16)
INSTANTIATE(bf16)

}  // namespace gpubench::softmax::host
