// Argument checks that the GPU and host functions share.
#pragma once

#include <stdexcept>
#include <string>

#include "kernels/softmax/softmax.hpp"

namespace gpubench::softmax {

// Throws for a shape that is not supported.
inline bool has_elements(Shape shape) {
  if (shape.rows < 0 || shape.length < 0 || shape.length > max_row_length) {
    throw std::invalid_argument(
        "softmax of " + std::to_string(shape.rows) + " rows of " + std::to_string(shape.length) +
        ": sizes must not be negative, nor rows longer than " + std::to_string(max_row_length));
  }
  return shape.rows > 0 && shape.length > 0;
}

inline void check_k(int k, Shape shape) {
  if (k < 1 || k > max_k || k > shape.length) {
    throw std::invalid_argument("top " + std::to_string(k) + " of rows of " +
                                std::to_string(shape.length) + ": k must be from 1 to " +
                                std::to_string(max_k) + ", and at most the row length");
  }
}

}  // namespace gpubench::softmax
