// A buffer whose item type is known only at run time. References and checks read through it, so
// they are compiled once for all types, and share no instantiation with what they check.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include <gpubench/memory.hpp>
#include <gpubench/value.hpp>

#include "suites/primitives/record.hpp"

namespace gpubench::primitives::suite {

// Stands for an item of any type: ordinals are equal, and ordered, as their items are. -0 and 0
// have the same ordinal.
using Ordinal = __int128_t;

// Mixes a word into a 64-bit hash.
GPUBENCH_HOST_DEVICE inline std::uint64_t hashed(std::uint64_t earlier, std::uint64_t word) {
  std::uint64_t z = (earlier ^ word) * 0xd6e8feb86659fd93U + 1;
  z = (z ^ (z >> 32)) * 0xd6e8feb86659fd93U;
  return z ^ (z >> 32);
}

class Column {
 public:
  Column() = default;
  template <class T>
  Column(Buffer<T> items)
      : data_(reinterpret_cast<const char*>(items.data())),
        size_(items.size()),
        stride_(sizeof(T)),
        width_(sizeof(T)),
        is_float_(std::is_floating_point_v<T>),
        is_unsigned_(std::is_unsigned_v<T>) {}

  GPUBENCH_HOST_DEVICE std::int64_t size() const { return size_; }

  const void* data() const { return data_; }

  Column part(std::int64_t first, std::int64_t size) const {
    Column result = *this;
    result.data_ += first * stride_;
    result.size_ = size;
    return result;
  }

  Column reversed() const {
    Column result = size_ > 0 ? part(size_ - 1, size_) : *this;
    result.stride_ = -stride_;
    return result;
  }

  GPUBENCH_HOST_DEVICE Ordinal operator[](std::int64_t i) const {
    switch (width_) {
      case 1:
        return ordinal_of_bits(item<std::uint8_t>(i));
      case 2:
        return ordinal_of_bits(item<std::uint16_t>(i));
      case 4:
        return ordinal_of_bits(item<std::uint32_t>(i));
      case 8:
        return ordinal_of_bits(item<std::uint64_t>(i));
      case 16:
        return item<Ordinal>(i);
      default:
        return ordinal_of_record(item<Record>(i));
    }
  }

  // The item as a whole number, modulo 2^64. Inputs to sums are whole, so that floats add exactly.
  GPUBENCH_HOST_DEVICE std::uint64_t number(std::int64_t i) const {
    if (is_float_) {
      const double real = width_ == 4 ? item<float>(i) : item<double>(i);
      return real > -0x1p62 && real < 0x1p62 ? static_cast<std::int64_t>(real) : 0;
    }
    return static_cast<std::uint64_t>((*this)[i] >> (width_ == sizeof(Record) ? 64 : 0));
  }

  // Of the item that a conversion of this number gives: narrow integers wrap.
  GPUBENCH_HOST_DEVICE Ordinal ordinal_of(std::uint64_t number) const {
    const auto whole = static_cast<std::int64_t>(number);
    if (is_float_) {
      return ordinal_of_bits(width_ == 4 ? bits_as<std::uint32_t>(static_cast<float>(whole))
                                         : bits_as<std::uint64_t>(static_cast<double>(whole)));
    }
    return width_ > 8 ? whole : ordinal_of_bits(number);
  }

  // For messages.
  Value to_value(Ordinal ordinal) const {
    if (is_float_) {
      const auto bits = static_cast<std::uint64_t>(ordinal < 0 ? -ordinal : ordinal);
      const double size =
          width_ == 4 ? bits_as<float>(static_cast<std::uint32_t>(bits)) : bits_as<double>(bits);
      return ordinal < 0 ? -size : size;
    }
    const auto narrow = static_cast<std::int64_t>(ordinal);
    return narrow == ordinal ? Value(narrow) : Value(static_cast<double>(ordinal));
  }

 private:
  template <class T>
  GPUBENCH_HOST_DEVICE const T& item(std::int64_t i) const {
    return *reinterpret_cast<const T*>(data_ + i * stride_);
  }

  template <class To, class From>
  GPUBENCH_HOST_DEVICE static To bits_as(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
  }

  // Takes as many of the low bits as an item has.
  GPUBENCH_HOST_DEVICE Ordinal ordinal_of_bits(std::uint64_t bits) const {
    const std::uint64_t sign = std::uint64_t{1} << (8 * width_ - 1);
    const Ordinal rest = bits & (sign - 1);
    if ((bits & sign) == 0) {
      return rest;
    }
    if (is_float_) {
      return -rest;
    }
    return is_unsigned_ ? rest + sign : rest - sign;
  }

  GPUBENCH_HOST_DEVICE static Ordinal ordinal_of_record(const Record& record) {
    std::uint64_t hash = 0;
    for (const std::int32_t word : record.words) {
      hash = hashed(hash, word);
    }
    return Ordinal{record.words[0]} << 64 | hash;
  }

  const char* data_ = nullptr;
  std::int64_t size_ = 0;
  std::int64_t stride_ = 0;
  int width_ = 1;
  bool is_float_ = false;
  bool is_unsigned_ = false;
};

}  // namespace gpubench::primitives::suite
