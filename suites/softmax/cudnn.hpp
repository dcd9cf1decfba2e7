// cuDNN's softmax, loaded only if a case asks for it.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include <gpubench/library.hpp>

#include "kernels/softmax/softmax.hpp"

namespace gpubench::softmax {

Library& cudnn_library();

class Cudnn {
 public:
  Cudnn();

  // Descriptors are made here, outside the timed call. `type` is f32, f16 or bf16.
  std::function<void(Stream)> softmax(std::string_view type, const void* x, void* y,
                                      Shape shape) const;

 private:
  std::shared_ptr<void> handle_;
};

}  // namespace gpubench::softmax
