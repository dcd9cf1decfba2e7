// The vendor's square matrix product: the ceiling for arithmetic.
#include <gpubench/detail/blas.hpp>
#include <gpubench/detail/fp8.hpp>
#include <gpubench/gpubench.hpp>

#include "suites/device/gemm_reference.hpp"

namespace gpubench {
namespace {

template <class T>
constexpr bool is_fp8 = std::is_same_v<T, Fp8>;

template <class T>
using ProductOf = std::conditional_t<is_fp8<T>, bf16, T>;

// The terms cancel, so a sum's error goes with their count and not with its own size. Tensor cores
// keep only about 14 bits while they add up a few dozen products of fp8.
template <class T>
Tolerance tolerance_for(std::int64_t n) {
  const auto terms = static_cast<double>(n);
  const double error_per_term = sizeof(T) == 8 ? 0x1p-48 : (sizeof(T) == 4 ? 0x1p-21 : 0x1p-18);
  return {default_tolerance<ProductOf<T>>.relative,
          is_fp8<T> ? 0x1p-10 * std::sqrt(terms) : error_per_term * terms};
}

// In panels of columns, so that the reference needs little memory.
template <class T>
Findings check_product(Place place, const Factors<T>& factors, Buffer<ProductOf<T>> product) {
  const std::int64_t n = factors.n;
  const std::int64_t columns = std::min<std::int64_t>(n, 512);
  const Temporary<double> memory(place, columns * n);
  Findings found;
  for (std::int64_t first = 0; first < n && found.wrong == 0; first += columns) {
    const Buffer<double> panel(memory.buffer().data(), std::min(columns, n - first) * n);
#if defined(GPUBENCH_COMPILES_KERNELS)
    multiply_exactly(place, factors, first, panel);
#endif
    found.append(verify(place, Buffer<ProductOf<T>>(&product[first * n], panel.size()),
                        detail::ElementOf<double>{panel}, tolerance_for<T>(n)));
  }
  return found;
}

template <class T>
void gemm(Case& c) {
  const std::int64_t n = c.integer("n");
  c.reserve(n * n * std::int64_t{2 * sizeof(T) + sizeof(ProductOf<T>)});
  const auto a = c.input<T>("a", n * n, c.uniform(-1, 1));
  const auto b = c.input<T>("b", n * n, c.uniform(-1, 1));
  const auto product = c.output<ProductOf<T>>("product", n * n);
  c.work({.read = a.bytes() + b.bytes(),
          .written = product.bytes(),
          .flops = 2 * n * n * n,
          .flop_type = type_name<T>});
  c.check("elements", [&] { return check_product<T>(c.place(), {a, b, n, is_fp8<T>}, product); });
  const Blas& blas = c.memo<Blas>("");
  const auto multiply = [&](Stream stream) {
    blas.multiply(type_name<T>, static_cast<int>(n), a.data(), b.data(), product.data(), stream);
  };
  try {
    multiply(c.place().stream);
  } catch (const Blas::Unsupported& unsupported) {
    c.skip(unsupported.what());
  }
  c.measure(multiply);
}

GPUBENCH_TEMPLATE("device", "gemm", gemm, types<Fp8, f16, bf16, float, double>("dtype"))
    .describe("cuBLAS's product of two n by n matrices")
    .axis("n", {4096}, {.most = 16384})
    .needs(a_cuda_library(cublas_library()));

}  // namespace
}  // namespace gpubench
