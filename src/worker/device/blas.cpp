#include <fmt/format.h>

#include <map>

#include <gpubench/error.hpp>

#include "src/worker/device/cublas_api.hpp"

namespace gpubench {
namespace {

int data_type(std::string_view type) {
  static const std::map<std::string_view, int> codes{{"f32", cublas_api::data_f32},
                                                     {"f64", cublas_api::data_f64},
                                                     {"f16", cublas_api::data_f16},
                                                     {"bf16", cublas_api::data_bf16}};
  return codes.at(type);
}

}  // namespace

Library& cublas_library() {
  static Library library("cuBLAS", {"libcublas.so.13", "libcublas.so.12"});
  return library;
}

Library& cublas_lt_library() {
  static Library library("cuBLASLt", {"libcublasLt.so.13", "libcublasLt.so.12"});
  return library;
}

Blas::Blas() {
  void* handle = nullptr;
  cublas_api::create.checked(&handle);
  handle_.reset(handle, cublas_api::destroy.find());
  int version = 0;
  cublas_api::get_version.checked(handle, &version);
  cublas_library().record_version(
      fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100));
}

void Blas::multiply_fp8(int n, const void* a, const void* b, void* c, Stream stream) const {
  using namespace cublas_api;
  constexpr std::size_t workspace_bytes = 32 << 20;  // what NVIDIA advises for Hopper
  if (!workspace_) {
    workspace_ = allocate({false, stream}, workspace_bytes, 1);
  }
  void* made = nullptr;
  create_operation.checked(&made, compute_f32, data_f32);
  const std::shared_ptr<void> operation(made, destroy_operation.find());
  set_attribute.checked(made, attribute_transpose_a, &transposed, sizeof transposed);
  const auto layout_of = [&](int type) {
    create_layout.checked(&made, type, n, n, n);
    return std::shared_ptr<void>(made, destroy_layout.find());
  };
  const auto factor = layout_of(data_fp8);
  const auto product = layout_of(data_bf16);
  const float one = 1;
  const float zero = 0;
  const int status = matmul.find()(handle_.get(), operation.get(), &one, a, factor.get(), b,
                                   factor.get(), &zero, c, product.get(), c, product.get(), nullptr,
                                   workspace_.get(), workspace_bytes, stream);
  if (status == not_supported || status == other_architecture) {
    throw Unsupported("fp8 needs compute capability 8.9 or later, and a multiple of 16 for n");
  }
  if (status != 0) {
    throw DeviceError(fmt::format("cublasLtMatmul failed with status {}", status));
  }
}

void Blas::multiply(std::string_view type, int n, const void* a, const void* b, void* c,
                    Stream stream) const {
  using namespace cublas_api;
  if (type == "fp8") {
    multiply_fp8(n, a, b, c, stream);
    return;
  }
  // The scale factors have the type of the sums.
  static constexpr double wide[]{1, 0};
  static constexpr float narrow[]{1, 0};
  const bool is_wide = type == "f64";
  const void* one = is_wide ? static_cast<const void*>(&wide[0]) : &narrow[0];
  const void* zero = is_wide ? static_cast<const void*>(&wide[1]) : &narrow[1];
  const int data = data_type(type);
  set_stream.checked(handle_.get(), stream);
  gemm.checked(handle_.get(), untransposed, untransposed, n, n, n, one, a, data, n, b, data, n,
               zero, c, data, n, is_wide ? compute_f64 : compute_f32, default_algorithm);
}

}  // namespace gpubench
