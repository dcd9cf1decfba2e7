// What the embedding kernels work on. Every pointer is to memory that the running side can reach.
#pragma once

#include <cstdint>

#include <gpubench/backend.hpp>

namespace gpubench::tbe {

inline constexpr int max_dim = 2048;
inline constexpr std::int64_t max_total_rows = (std::int64_t{1} << 32) - 1;
inline constexpr std::int64_t max_ids = (std::int64_t{1} << 31) - (1 << 16);  // and bags

// Rows are padded to this many bytes, and begin on such a boundary.
inline constexpr int row_alignment = 16;

enum class Type { f32, f16, bf16 };

GPUBENCH_HOST_DEVICE constexpr int bytes_of(Type type) {
  return type == Type::f32 ? 4 : 2;
}

struct Elements {
  void* data = nullptr;
  Type type = Type::f32;
};

// A row's number among those of all tables.
using Key = std::uint32_t;

struct Table {
  std::int64_t first_element;
  Key first_key;
  Key rows;
  int dim;
  int stride;        // the dim with its padding
  int first_column;  // in a pooled output

  GPUBENCH_HOST_DEVICE std::int64_t element_of(Key key) const {
    return first_element + std::int64_t{key - first_key} * stride;
  }
};

// Whole rows on the GPU, in sets of `ways`, with the least recently used going first.
struct Cache {
  static constexpr int ways = 32;
  static constexpr Key vacant = ~Key{0};

  std::uint32_t sets = 0;  // none: there is no cache
  Key* tags = nullptr;
  std::uint32_t* last_uses = nullptr;
  Elements rows;  // Tables::largest_stride elements each
};

struct Tables {
  const Table* each = nullptr;
  int count = 0;
  std::int64_t total_rows = 0;
  int total_dim = 0;
  int largest_stride = 0;
  int common_factor = 1;  // of the dims
  Elements weights;
  Cache cache;

  GPUBENCH_HOST_DEVICE const Table& holding(Key key) const {
    int low = 0;
    for (int high = count; high - low > 1;) {
      const int middle = (low + high) / 2;
      (each[middle].first_key <= key ? low : high) = middle;
    }
    return each[low];
  }
};

// `none` needs equal dims and no weights, and gives one output row for each id.
enum class Pooling { sum, mean, none };

// Where one table's bags begin, if each table has a batch of its own. A pooled output then holds
// the tables one after another, each as its batch by its dim.
struct TableStart {
  std::int64_t output_element;
  int bag;
};

// Bag b of table t has the ids from offsets[t * batch + b] up to the next offset. Offsets must rise
// from 0 to id_count.
struct Request {
  const void* ids = nullptr;
  const void* offsets = nullptr;
  bool is_wide = true;             // both are int64, else int32
  const float* weights = nullptr;  // one for each id, or none
  int batch = 0;
  int id_count = 0;
  Pooling pooling = Pooling::sum;

  // If set, ids are checked: each read of one outside its table counts here, and gives 0.
  std::uint32_t* bad_ids = nullptr;

  // If set, there is one for each table, and `batch` counts the bags of all tables.
  const TableStart* starts = nullptr;
};

struct Rounding {
  bool is_stochastic = false;
  std::uint64_t seed = 0;  // the same seed gives the same bits
};

enum class Method { sgd, adagrad, rowwise_adagrad };

// Of the rows that a step updates. `l2` adds weight_decay times the row to its gradient, and
// `decoupled` multiplies the row by 1 - rate * weight_decay.
enum class Decay { none, l2, decoupled };

struct Optimizer {
  Method method = Method::sgd;
  float rate = 0.1F;
  float epsilon = 0.1F;
  float* state = nullptr;  // adagrad: one for each element of the weights; row-wise: for each key
  Rounding rounding;
  Decay decay = Decay::none;
  float weight_decay = 0;
};

// FBGEMM's rows for inference. An integer row is an f16 scale, an f16 bias and unsigned codes, with
// the lowest bits first; a value is scale * code + bias. fp8 is E4M3 without NaN: 0x7f is 480.
enum class RowFormat { i8, i4, i2, fp8, f16 };

GPUBENCH_HOST_DEVICE constexpr int bits_of(RowFormat format) {
  return format == RowFormat::f16  ? 16
         : format == RowFormat::i4 ? 4
         : format == RowFormat::i2 ? 2
                                   : 8;
}

GPUBENCH_HOST_DEVICE constexpr int header_bytes(RowFormat format) {
  return format == RowFormat::fp8 || format == RowFormat::f16 ? 0 : 4;
}

// Without the padding.
constexpr int row_bytes(RowFormat format, int dim) {
  return header_bytes(format) + (dim * bits_of(format) + 7) / 8;
}

inline constexpr int pruned = -1;

struct QuantisedTables {
  Tables tables;  // whose elements are bytes; without a cache
  int largest_dim = 0;
  const RowFormat* formats = nullptr;  // one for each table

  // If set, each key's row within its table, or `pruned`: such a row reads as zeros. Table::rows
  // then counts the ids, and not the rows that are kept.
  const int* row_of_key = nullptr;
};

}  // namespace gpubench::tbe
