// Single elements of any type, their rounding, and the optimizers' formulas; on the GPU or the
// host.
#pragma once

#include <cmath>
#include <cstring>

#include <gpubench/generators.hpp>
#include <gpubench/types.hpp>

#include "kernels/tbe/model.hpp"

namespace gpubench::tbe {

// Calls action(typed pointer).
#if defined(__CUDACC__) && !defined(__clang__)
#pragma nv_exec_check_disable
#endif
template <class Action>
GPUBENCH_HOST_DEVICE auto with_type(Elements elements, Action action) {
  if (elements.type == Type::f32) {
    return action(static_cast<float*>(elements.data));
  }
  if (elements.type == Type::f16) {
    return action(static_cast<f16*>(elements.data));
  }
  return action(static_cast<bf16*>(elements.data));
}

// Moves the value to one of its two neighbours in T, the nearer with the greater probability. Below
// f16's normal range the conversion that follows rounds to nearest.
template <class T>
GPUBENCH_HOST_DEVICE float rounded(float value, Rounding rounding, std::int64_t element) {
  if (sizeof(T) == sizeof(float) || !rounding.is_stochastic) {
    return value;
  }
  constexpr std::uint32_t dropped = std::is_same_v<T, f16> ? 0x1fffU : 0xffffU;
  const std::uint64_t for_four = RandomBits{rounding.seed}(element >> 2);
  std::uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  bits = (bits + (static_cast<std::uint32_t>(for_four >> (element & 3) * 16) & dropped)) & ~dropped;
  float result = 0;
  memcpy(&result, &bits, sizeof bits);
  return value == value ? result : value;  // NOLINT(misc-redundant-expression): NaN stays NaN
}

// What decoupled decay multiplies a row by.
GPUBENCH_HOST_DEVICE inline float decay_factor(const Optimizer& optimizer) {
  return 1 - optimizer.rate * optimizer.weight_decay;
}

// What a gradient is multiplied by, once Adagrad's state has grown to `state`.
GPUBENCH_HOST_DEVICE inline float adagrad_rate(const Optimizer& optimizer, float state) {
#if defined(__CUDA_ARCH__)
  // Each is within two units in the last place, and has no slow path to branch around.
  float root;
  asm("sqrt.approx.f32 %0, %1;" : "=f"(root) : "f"(state));
  return __fdividef(optimizer.rate, root + optimizer.epsilon);
#else
  return optimizer.rate / (sqrtf(state) + optimizer.epsilon);
#endif
}

}  // namespace gpubench::tbe
