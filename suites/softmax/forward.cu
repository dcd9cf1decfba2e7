// The benchmark softmax/forward.
#include <map>

#include <gpubench/yardsticks.hpp>

#include "kernels/softmax/host.hpp"
#include "suites/softmax/cudnn.hpp"
#include "suites/softmax/reference.hpp"
#include "suites/softmax/rows.hpp"

namespace gpubench::softmax {
namespace {

using Call = std::function<void(Stream)>;

// Looked up within the call, which a variant from GPUBENCH_VARIANT never makes.
template <class Function>
Function function_of(const std::string& variant, const std::map<std::string, Function>& functions) {
  if (!functions.contains(variant)) {
    throw std::logic_error("no function is listed for the variant " + variant);
  }
  return functions.at(variant);
}

template <class T>
Call host_call(const std::string& variant, const T* x, T* y, Shape shape) {
  const std::map<std::string, void (*)(const T*, T*, Shape)> functions{
      {"naive", host::naive<T>},
      {"safe", host::safe<T>},
      {"online", host::online<T>},
      {"tuned", host::tuned<T>},
      {"portable", host::tuned<T>}};
  return [=](Stream) {
    const auto function = function_of(variant, functions);
    over_host_threads(shape, [&](std::int64_t first, Shape part) {
      function(x + first * shape.length, y + first * shape.length, part);
    });
  };
}

template <class T>
Call gpu_call(Case& c, const std::string& variant, const T* x, T* y, Shape shape) {
  if (variant == "cudnn") {
    return c.memo<Cudnn>("").softmax(type_name<T>, x, y, shape);
  }
  if (variant == "tuned" || variant == "portable") {
    void* scratch = c.scratch(static_cast<std::int64_t>(scratch_bytes(shape))).data();
    const auto function = variant == "tuned" ? tuned<T> : portable<T>;
    return [=](Stream stream) { function(x, y, shape, scratch, stream); };
  }
  const std::map<std::string, void (*)(const T*, T*, Shape, Stream)> functions{
      {"naive", naive<T>}, {"safe", safe<T>}, {"online", online<T>}};
  return [=](Stream stream) { function_of(variant, functions)(x, y, shape, stream); };
}

template <class T>
void forward(Case& c) {
  const Shape shape = shape_of(c);
  const std::string& variant = c.text("variant");
  const std::int64_t count = shape.rows * shape.length;
  const std::int64_t bytes = count * std::int64_t{sizeof(T)};
  c.reserve(2 * bytes);
  const auto x = c.input<T>("x", count, logits_for(c));
  const auto y = c.output<T>("y", count);
  c.work({.read = bytes, .written = bytes, .items = count});
  if (variant == "copy") {
    measure_copy(c, y, x);
    return;
  }
  // cuDNN's errors show that it rounds the exponentials to T before it scales them.
  const Tolerance tolerance = reference::tolerance<T>(variant == "cudnn" ? 2 : 1);
  c.check("probabilities", [&] {
    return reference::check_softmax(c.place(), x.data(), y.data(), shape, tolerance);
  });
  if (variant != "naive") {
    also_check_hard_rows(c, x, shape);
  }
  if (c.on_host()) {
    c.measure(host_call(variant, x.data(), y.data(), shape));
  } else if constexpr (built_for_gpu) {
    c.measure(gpu_call(c, variant, x.data(), y.data(), shape));
  }
}

Sweep batches(const Machine& machine) {
  return over("batch", {1, 64, machine.multiprocessors, 1024, default_batch});
}

GPUBENCH_TEMPLATE("softmax", "forward", forward, types<float, bf16, f16>("dtype"))
    .describe("Softmax over each of `batch` rows of V values")
    .defaults("dtype", {"f32"})
    .axis("batch", {default_batch}, batch_domain)
    .axis("V", {default_length}, length_domain)
    .axis("variant", {"naive", "safe", "online", "tuned", "portable", "copy", "cudnn"})
    .sweep("batch", batches)
    .sweep("V", over("V", {32000, 50257, 128256, 151936, 256000}))
    .default_run({"batch", "V"})
    .compare("variant", "copy")
    .takes_variants("Buffer<dtype> x, Buffer<dtype> y")
    .needs("variant", "cudnn", a_cuda_library(cudnn_library()))
    .also_on_host();

}  // namespace
}  // namespace gpubench::softmax
