// The 16 consecutive columns of a quantised row that one thread works on, and their sums.
//
// Converting each code to a float would take longer than reading it. But a word with all other bits
// cleared is a subnormal float already: the code, times a power of two that depends only on the
// column. So a value costs one AND and one FMA, and the powers of two are taken out of the sums.
#pragma once

#include "kernels/tbe/columns.hpp"
#include "kernels/tbe/read_policy.hpp"

namespace gpubench::tbe {

inline constexpr int codes_per_thread = 16;

template <RowFormat Format>
struct Codes {
  static constexpr int bits = bits_of(Format);
  static constexpr int word_count = codes_per_thread * bits / 32;
  static constexpr bool has_header = header_bytes(Format) > 0;
  static constexpr int rows_in_flight = Format == RowFormat::i2    ? 8
                                        : Format == RowFormat::f16 ? 2
                                                                   : 4;

  std::uint32_t words[word_count];
  std::uint32_t header;

  // A float is proportional to its bits only in the low 24, so a word's top byte is moved down.
  __device__ static constexpr int kept_shift(int i) {
    return i * bits % 32 < 24 ? i * bits % 32 : i * bits % 32 - 8;
  }

  // An integer code times 2^(kept_shift(i) - 149), an fp8 value times 2^-120, or an f16 value.
  __device__ float operator[](int i) const {
    const std::uint32_t word = words[i * bits / 32];
    const int shift = i * bits % 32;
    if constexpr (has_header) {
      return __uint_as_float(word >> (shift - kept_shift(i)) & ((1U << bits) - 1) << kept_shift(i));
    } else if constexpr (Format == RowFormat::fp8) {
      constexpr std::uint32_t sign_and_seven_bits = 0x87f00000U;
      return __uint_as_float(static_cast<int>(word << (24 - shift)) >> 4 & sign_and_seven_bits);
    } else {
      return gpu::element_of<f16>(words, i);
    }
  }

  // Loads one thread's codes from any row of a table. A header shifts them by a word, so they take
  // an aligned load and one word more. The last load is left out if it lies beyond the row.
  class Reader {
   public:
    __device__ Reader(const std::uint8_t* table, int stride, int column)
        : offset_(column / codes_per_thread * 4 * word_count),
          first_(table + offset_),
          stride_(stride),
          has_last_(offset_ + last < stride) {}

    __device__ Codes load(unsigned row, ReadPolicy policy) const {
      const std::uint8_t* const from = first_ + std::uint64_t{row} * stride_;
      Codes codes{};
      if constexpr (has_header) {
        if constexpr (Format == RowFormat::i8) {
          const uint4 four = policy.load(from);
          codes.put(0, {four.y, four.z, four.w, 0});
        } else if constexpr (Format == RowFormat::i4) {
          codes.words[0] = policy.load_word(from + 4);
        }
        if (Format == RowFormat::i2 || has_last_) {
          codes.words[word_count - 1] = policy.load_word(from + last);
        }
        codes.header = policy.load_word(from - offset_);
      } else {
        codes.put(0, policy.load(from));
        if constexpr (Format == RowFormat::f16) {
          codes.put(4, has_last_ ? policy.load(from + last) : uint4{});
        }
      }
      return codes;
    }

   private:
    static constexpr int last = has_header ? 4 * word_count : 16;

    int offset_;
    const std::uint8_t* first_;
    unsigned stride_;
    bool has_last_;
  };

  __device__ void put(int word, uint4 four) {
    words[word] = four.x;
    words[word + 1] = four.y;
    words[word + 2] = four.z;
    words[word + 3] = four.w;
  }
};

template <RowFormat Format>
class CodeSums {
 public:
  // A scale from 2^-28 to 2^36 in size loses no precision.
  __device__ void add(const Codes<Format>& codes, float scale) {
    if constexpr (Codes<Format>::has_header) {
      bias_ = fmaf(gpu::element_of<f16>(&codes.header, 1), scale, bias_);
      scale *= gpu::element_of<f16>(&codes.header, 0);
    }
    sums_.add(codes, Format == RowFormat::f16 ? scale : scale * gain);
  }

  __device__ Floats<codes_per_thread> values() const {
    Floats<codes_per_thread> result = sums_;
#pragma unroll
    for (int i = 0; i < codes_per_thread; ++i) {
      if constexpr (Codes<Format>::has_header) {
        const auto shifted = static_cast<float>(1 << Codes<Format>::kept_shift(i));
        result.values[i] = fmaf(sums_[i], static_cast<float>(0x1p149 / gain) / shifted, bias_);
      } else if constexpr (Format == RowFormat::fp8) {
        result.values[i] *= 0x1p120F / gain;
      }
    }
    return result;
  }

 private:
  static constexpr float gain = 0x1p75F;  // makes the products normal floats

  Floats<codes_per_thread> sums_;
  float bias_ = 0;
};

}  // namespace gpubench::tbe
