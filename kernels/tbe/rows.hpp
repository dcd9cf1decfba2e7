// Access to the tables' rows: directly, or through the cache. Kernels are templates over the two.
#pragma once

#include "kernels/tbe/columns.hpp"
#include "kernels/tbe/read_policy.hpp"

namespace gpubench::tbe {

inline constexpr int no_slot = -1;

struct ScaledRow {
  std::int64_t element;  // the row's first, in the weights or in the gradient
  int slot;              // in the cache
  float scale;
};

template <class T>
struct DirectRows {
  static constexpr int columns_per_thread = row_alignment / sizeof(T);
  T* weights;

  __device__ int slot_of(Key /*key*/) const { return no_slot; }

  __device__ Pack<T, columns_per_thread> load(const ScaledRow& row, int column) const {
    return Pack<T, columns_per_thread>::load(weights + column + row.element);
  }

  __device__ Pack<T, columns_per_thread> load(const ScaledRow& row, int column,
                                              ReadPolicy policy) const {
    return gpu::same_bits<Pack<T, columns_per_thread>>(policy.load(weights + column + row.element));
  }

  __device__ void store(const ScaledRow& row, int column, const Floats<columns_per_thread>& floats,
                        Rounding rounding) const {
    store_rounded(weights + column + row.element, floats, rounding, row.element + column);
  }
};

// MurmurHash3's finaliser, as in FBGEMM, so that hit rates can be compared.
__device__ inline std::uint32_t set_of(const Cache& cache, Key key) {
  std::uint64_t hash = key;
  hash = (hash ^ hash >> 33) * 0xff51afd7ed558ccdU;
  hash = (hash ^ hash >> 33) * 0xc4ceb9fe1a85ec53U;
  return static_cast<std::uint32_t>((hash ^ hash >> 33) % cache.sets);
}

struct CachedRows {
  static constexpr int columns_per_thread = 4;
  Elements weights;
  Cache cache;
  int slot_stride;

  explicit CachedRows(const Tables& tables)
      : weights(tables.weights), cache(tables.cache), slot_stride(tables.largest_stride) {}

  __device__ int slot_of(Key key) const {
    const auto first = static_cast<int>(set_of(cache, key) * Cache::ways);
    int slot = no_slot;
#pragma unroll 2
    for (int way = 0; way < Cache::ways; way += 4) {
      const uint4 tags = *reinterpret_cast<const uint4*>(cache.tags + first + way);
      const int match = tags.x == key ? 0 : tags.y == key ? 1 : tags.z == key ? 2 : 3;
      slot = match < 3 || tags.w == key ? first + way + match : slot;
    }
    return slot;
  }

  __device__ Floats<columns_per_thread> load(const ScaledRow& row, int column,
                                             ReadPolicy /*policy*/ = ReadPolicy(false)) const {
    return with_type(array_of(row), [&]<class T>(T* data) {
      return floats_of<columns_per_thread>(
          Pack<T, columns_per_thread>::load(data + first_of(row) + column));
    });
  }

  __device__ void store(const ScaledRow& row, int column, const Floats<columns_per_thread>& floats,
                        Rounding rounding) const {
    with_type(array_of(row), [&](auto* data) {
      store_rounded(data + first_of(row) + column, floats, rounding, row.element + column);
    });
  }

 private:
  __device__ Elements array_of(const ScaledRow& row) const {
    return row.slot == no_slot ? weights : cache.rows;
  }
  __device__ std::int64_t first_of(const ScaledRow& row) const {
    return row.slot == no_slot ? row.element : std::int64_t{row.slot} * slot_stride;
  }
};

template <class Rows>
__device__ ScaledRow locate(const Rows& rows, const Table& table, Key key, float scale = 1) {
  return {table.element_of(key), rows.slot_of(key), scale};
}

// Calls launch(DirectRows or CachedRows), whichever the tables need.
void with_rows(const Tables& tables, const auto& launch) {
  if (tables.cache.sets > 0) {
    launch(CachedRows(tables));
  } else {
    with_type(tables.weights, [&]<class T>(T* weights) { launch(DirectRows<T>{weights}); });
  }
}

}  // namespace gpubench::tbe
