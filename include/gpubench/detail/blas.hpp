// The vendor's matrix product: the yardstick for arithmetic, and the source of the FLOP ceilings.
#pragma once

#include <memory>
#include <stdexcept>
#include <string_view>

#include <gpubench/library.hpp>
#include <gpubench/memory.hpp>

namespace gpubench {

Library& cublas_library();
Library& cublas_lt_library();

class Blas {
 public:
  class Unsupported : public std::runtime_error {
   public:
    using std::runtime_error::runtime_error;
  };

  Blas();

  // c = a b, for n by n column-major matrices of f16, bf16, f32 or f64. Sums are f32 at the least.
  // For fp8, a is stored transposed and c is bf16; if the card or n does not allow it, this throws
  // Unsupported.
  void multiply(std::string_view type, int n, const void* a, const void* b, void* c,
                Stream stream) const;

 private:
  void multiply_fp8(int n, const void* a, const void* b, void* c, Stream stream) const;

  std::shared_ptr<void> handle_;
  mutable Allocation workspace_;  // for fp8, made on first use
};

}  // namespace gpubench
