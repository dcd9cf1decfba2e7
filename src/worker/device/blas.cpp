#include <fmt/format.h>

#include <map>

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

Blas::Blas() {
  void* handle = nullptr;
  cublas_api::create.checked(&handle);
  handle_.reset(handle, cublas_api::destroy.find());
  int version = 0;
  cublas_api::get_version.checked(handle, &version);
  cublas_library().record_version(
      fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100));
}

void Blas::multiply(std::string_view type, int n, const void* a, const void* b, void* c,
                    Stream stream) const {
  using namespace cublas_api;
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
