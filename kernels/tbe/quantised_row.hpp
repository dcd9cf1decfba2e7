// Finding a quantised row, and reading it one value at a time; on the GPU or the host.
#pragma once

#include <cmath>

#include <gpubench/types.hpp>

#include "kernels/tbe/bags.hpp"

namespace gpubench::tbe {

// The key's row within its table, or `pruned`.
GPUBENCH_HOST_DEVICE inline int row_of(const QuantisedTables& quantised, const Table& table,
                                       Key key) {
  return quantised.row_of_key == nullptr ? static_cast<int>(key - table.first_key)
                                         : quantised.row_of_key[key];
}

GPUBENCH_HOST_DEVICE inline const std::uint8_t* first_byte(const QuantisedTables& quantised,
                                                           const Table& table) {
  return static_cast<const std::uint8_t*>(quantised.tables.weights.data) + table.first_element;
}

class QuantisedRow {
 public:
  GPUBENCH_HOST_DEVICE QuantisedRow(const QuantisedTables& quantised, const Bag& bag, int row)
      : bytes_(first_byte(quantised, bag.table) + std::int64_t{row} * bag.table.stride),
        format_(quantised.formats[bag.table_index]),
        scale_(half_at(0)),
        bias_(half_at(1)) {}

  GPUBENCH_HOST_DEVICE float operator[](int column) const {
    if (format_ == RowFormat::f16) {
      return half_at(column);
    }
    const int bits = bits_of(format_);
    const int byte = bytes_[header_bytes(format_) + column * bits / 8];
    if (format_ == RowFormat::fp8) {
      const int exponent = byte >> 3 & 15;
      const int steps = exponent == 0 ? 2 * (byte & 7) : (8 + (byte & 7)) << exponent;
      return static_cast<float>(byte < 0x80 ? steps : -steps) * 0x1p-10F;
    }
    return scale_ * static_cast<float>(byte >> (column * bits % 8) & ((1 << bits) - 1)) + bias_;
  }

 private:
  GPUBENCH_HOST_DEVICE float half_at(int index) const {
    return static_cast<float>(reinterpret_cast<const f16*>(bytes_)[index]);
  }

  const std::uint8_t* bytes_;
  RowFormat format_;
  float scale_;  // these two mean nothing in a row without a header
  float bias_;
};

}  // namespace gpubench::tbe
