// The part of cuBLAS's interface that the arithmetic ceilings use.
#pragma once

#include <gpubench/detail/blas.hpp>
#include <gpubench/detail/library_function.hpp>

namespace gpubench::cublas_api {

template <class Signature>
using Function = LibraryFunction<cublas_library, Signature>;

inline constexpr int untransposed = 0;
inline constexpr int transposed = 1;
inline constexpr int compute_f32 = 68;
inline constexpr int compute_f64 = 70;
inline constexpr int default_algorithm = -1;
inline constexpr int data_f32 = 0;
inline constexpr int data_f64 = 1;
inline constexpr int data_f16 = 2;
inline constexpr int data_bf16 = 14;
inline constexpr int data_fp8 = 28;
inline constexpr int other_architecture = 8;
inline constexpr int not_supported = 15;
inline constexpr int attribute_transpose_a = 3;

inline constexpr Function<int(void**)> create{"cublasCreate_v2"};
inline constexpr Function<int(void*)> destroy{"cublasDestroy_v2"};
inline constexpr Function<int(void*, int*)> get_version{"cublasGetVersion_v2"};
inline constexpr Function<int(void*, Stream)> set_stream{"cublasSetStream_v2"};
inline constexpr Function<int(void*, int, int, int, int, int, const void*, const void*, int, int,
                              const void*, int, int, const void*, void*, int, int, int, int)>
    gemm{"cublasGemmEx"};

// Only cuBLASLt multiplies fp8. It takes a handle of cuBLAS as its own.
template <class Signature>
using LtFunction = LibraryFunction<cublas_lt_library, Signature>;

inline constexpr LtFunction<int(void**, int, int)> create_operation{"cublasLtMatmulDescCreate"};
inline constexpr LtFunction<int(void*)> destroy_operation{"cublasLtMatmulDescDestroy"};
inline constexpr LtFunction<int(void*, int, const void*, std::size_t)> set_attribute{
    "cublasLtMatmulDescSetAttribute"};
inline constexpr LtFunction<int(void**, int, std::uint64_t, std::uint64_t, std::int64_t)>
    create_layout{"cublasLtMatrixLayoutCreate"};
inline constexpr LtFunction<int(void*)> destroy_layout{"cublasLtMatrixLayoutDestroy"};
inline constexpr LtFunction<int(void*, void*, const void*, const void*, void*, const void*, void*,
                                const void*, const void*, void*, void*, void*, const void*, void*,
                                std::size_t, Stream)>
    matmul{"cublasLtMatmul"};

}  // namespace gpubench::cublas_api
