// The part of cuDNN's interface that the suite uses. It is declared here so that building needs no
// cuDNN; tests/suites/softmax/cudnn_api_test.cpp checks it against cudnn.h.
#pragma once

#include <cstddef>

#include <gpubench/backend.hpp>
#include <gpubench/detail/library_function.hpp>

#include "suites/softmax/cudnn.hpp"

namespace gpubench::softmax {

namespace cudnn_api {

template <class Signature>
using Function = LibraryFunction<cudnn_library, Signature>;

inline constexpr int data_float = 0;
inline constexpr int data_half = 2;
inline constexpr int data_bfloat16 = 9;
inline constexpr int tensor_nchw = 0;
inline constexpr int softmax_accurate = 1;
inline constexpr int softmax_mode_instance = 0;

inline constexpr Function<std::size_t()> get_version{"cudnnGetVersion"};
inline constexpr Function<int(void**)> create{"cudnnCreate"};
inline constexpr Function<int(void*)> destroy{"cudnnDestroy"};
inline constexpr Function<int(void*, Stream)> set_stream{"cudnnSetStream"};
inline constexpr Function<int(void**)> create_tensor{"cudnnCreateTensorDescriptor"};
inline constexpr Function<int(void*)> destroy_tensor{"cudnnDestroyTensorDescriptor"};
inline constexpr Function<int(void*, int, int, int, int, int, int)> set_tensor_4d{
    "cudnnSetTensor4dDescriptor"};
inline constexpr Function<int(void*, int, int, const void*, void*, const void*, const void*, void*,
                              void*)>
    softmax_forward{"cudnnSoftmaxForward"};

}  // namespace cudnn_api
}  // namespace gpubench::softmax
