// The part of cuBLAS's interface that the arithmetic ceilings use.
#pragma once

#include <gpubench/detail/blas.hpp>
#include <gpubench/detail/library_function.hpp>

namespace gpubench::cublas_api {

template <class Signature>
using Function = LibraryFunction<cublas_library, Signature>;

inline constexpr int untransposed = 0;
inline constexpr int compute_f32 = 68;
inline constexpr int compute_f64 = 70;
inline constexpr int default_algorithm = -1;
inline constexpr int data_f32 = 0;
inline constexpr int data_f64 = 1;
inline constexpr int data_f16 = 2;
inline constexpr int data_bf16 = 14;

inline constexpr Function<int(void**)> create{"cublasCreate_v2"};
inline constexpr Function<int(void*)> destroy{"cublasDestroy_v2"};
inline constexpr Function<int(void*, int*)> get_version{"cublasGetVersion_v2"};
inline constexpr Function<int(void*, Stream)> set_stream{"cublasSetStream_v2"};
inline constexpr Function<int(void*, int, int, int, int, int, const void*, const void*, int, int,
                              const void*, int, int, const void*, void*, int, int, int, int)>
    gemm{"cublasGemmEx"};

}  // namespace gpubench::cublas_api
