// The constants are cudnn.h's, spelled out so that building needs no cuDNN.
#include "suites/softmax/cudnn.hpp"

#include <algorithm>
#include <limits>
#include <vector>

namespace gpubench::softmax {
namespace {

constexpr int data_float = 0;
constexpr int data_half = 2;
constexpr int data_bfloat16 = 9;
constexpr int tensor_nchw = 0;
constexpr int softmax_accurate = 1;
constexpr int softmax_mode_instance = 0;

std::shared_ptr<void> create(const char* creator, const char* destroyer) {
  void* object = nullptr;
  cudnn_library().call(creator, &object);
  return {object, cudnn_library().get<int(void*)>(destroyer)};
}

struct Part {
  std::shared_ptr<void> descriptor;
  std::int64_t offset_bytes;
};

// A tensor must have fewer than 2^31 elements.
std::vector<Part> parts_of(std::string_view type, Shape shape) {
  const int data_type = type == "f32" ? data_float : (type == "f16" ? data_half : data_bfloat16);
  const std::int64_t element_bytes = type == "f32" ? 4 : 2;
  const std::int64_t most_rows = std::numeric_limits<int>::max() / shape.length;
  std::vector<Part> parts;
  for (std::int64_t first = 0; first < shape.rows; first += most_rows) {
    const auto descriptor = create("cudnnCreateTensorDescriptor", "cudnnDestroyTensorDescriptor");
    cudnn_library().call("cudnnSetTensor4dDescriptor", descriptor.get(), tensor_nchw, data_type,
                         static_cast<int>(std::min(most_rows, shape.rows - first)),
                         static_cast<int>(shape.length), 1, 1);
    parts.push_back({descriptor, first * shape.length * element_bytes});
  }
  return parts;
}

}  // namespace

Library& cudnn_library() {
  static Library library("cuDNN", {"libcudnn.so.9", "libcudnn.so.8"});
  return library;
}

Cudnn::Cudnn() : handle_(create("cudnnCreate", "cudnnDestroy")) {
  cudnn_library().record_version(
      std::to_string(cudnn_library().get<std::size_t()>("cudnnGetVersion")()));
}

std::function<void(Stream)> Cudnn::softmax(std::string_view type, const void* x, void* y,
                                           Shape shape) const {
  return [handle = handle_, parts = parts_of(type, shape), x, y](Stream stream) {
    const float alpha = 1;
    const float beta = 0;
    cudnn_library().call("cudnnSetStream", handle.get(), stream);
    for (const auto& [descriptor, offset] : parts) {
      cudnn_library().call("cudnnSoftmaxForward", handle.get(), softmax_accurate,
                           softmax_mode_instance, &alpha, descriptor.get(),
                           static_cast<const char*>(x) + offset, &beta, descriptor.get(),
                           static_cast<char*>(y) + offset);
    }
  };
}

}  // namespace gpubench::softmax
