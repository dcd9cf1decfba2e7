#include <fmt/format.h>

#include <map>

#include <gpubench/detail/blas.hpp>

namespace gpubench {
namespace {

// From cublas_api.h and library_types.h, which a build therefore does not need.
constexpr int untransposed = 0;
constexpr int compute_f32 = 68;
constexpr int compute_f64 = 70;
constexpr int default_algorithm = -1;

int data_type(std::string_view type) {
  static const std::map<std::string_view, int> codes{
      {"f32", 0}, {"f64", 1}, {"f16", 2}, {"bf16", 14}};
  return codes.at(type);
}

}  // namespace

Library& cublas_library() {
  static Library library("cuBLAS", {"libcublas.so.13", "libcublas.so.12"});
  return library;
}

Blas::Blas() {
  Library& cublas = cublas_library();
  void* handle = nullptr;
  cublas.call("cublasCreate_v2", &handle);
  handle_.reset(handle, cublas.get<int(void*)>("cublasDestroy_v2"));
  int version = 0;
  cublas.call("cublasGetVersion_v2", handle, &version);
  cublas.record_version(
      fmt::format("{}.{}.{}", version / 10000, version / 100 % 100, version % 100));
}

void Blas::multiply(std::string_view type, int n, const void* a, const void* b, void* c,
                    Stream stream) const {
  // The scale factors have the type of the sums.
  static constexpr double wide[]{1, 0};
  static constexpr float narrow[]{1, 0};
  const bool is_wide = type == "f64";
  const void* one = is_wide ? static_cast<const void*>(&wide[0]) : &narrow[0];
  const void* zero = is_wide ? static_cast<const void*>(&wide[1]) : &narrow[1];
  const int data = data_type(type);
  cublas_library().call("cublasSetStream_v2", handle_.get(), stream);
  cublas_library().call("cublasGemmEx", handle_.get(), untransposed, untransposed, n, n, n, one, a,
                        data, n, b, data, n, zero, c, data, n, is_wide ? compute_f64 : compute_f32,
                        default_algorithm);
}

}  // namespace gpubench
