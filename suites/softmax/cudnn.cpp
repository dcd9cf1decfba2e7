#include "suites/softmax/cudnn.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "suites/softmax/cudnn_api.hpp"

namespace gpubench::softmax {
namespace {

using namespace cudnn_api;

std::shared_ptr<void> make_handle(Function<int(void**)> creator, Function<int(void*)> destroyer) {
  void* handle = nullptr;
  creator.checked(&handle);
  return {handle, destroyer.find()};
}

struct Part {
  std::shared_ptr<void> descriptor;
  std::int64_t offset_bytes;
};

// A tensor must have fewer than 2^31 elements.
std::vector<Part> parts_of(std::string_view type, Shape shape) {
  const int data_type = type == "f32" ? data_float : (type == "f16" ? data_half : data_bfloat16);
  const std::int64_t element_bytes = type == "f32" ? 4 : 2;
  const std::int64_t max_rows = std::numeric_limits<int>::max() / shape.length;
  std::vector<Part> parts;
  for (std::int64_t first = 0; first < shape.rows; first += max_rows) {
    const auto descriptor = make_handle(create_tensor, destroy_tensor);
    set_tensor_4d.checked(descriptor.get(), tensor_nchw, data_type,
                          static_cast<int>(std::min(max_rows, shape.rows - first)),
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

Cudnn::Cudnn() : handle_(make_handle(create, destroy)) {
  cudnn_library().record_version(std::to_string(get_version()));
}

std::function<void(Stream)> Cudnn::softmax(std::string_view type, const void* x, void* y,
                                           Shape shape) const {
  return [handle = handle_, parts = parts_of(type, shape), x, y](Stream stream) {
    const float alpha = 1;
    const float beta = 0;
    set_stream.checked(handle.get(), stream);
    for (const auto& [descriptor, offset] : parts) {
      softmax_forward.checked(handle.get(), softmax_accurate, softmax_mode_instance, &alpha,
                              descriptor.get(), static_cast<const char*>(x) + offset, &beta,
                              descriptor.get(), static_cast<char*>(y) + offset);
    }
  };
}

}  // namespace gpubench::softmax
