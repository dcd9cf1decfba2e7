#include <gpubench/gpubench.hpp>

#if defined(GPUBENCH_CUDA)
#include <cub/device/device_reduce.cuh>
#endif

namespace gpubench {
namespace {

// Either sign and at most 2^10 in size, so that sums of 2^34 of them stay far from overflow.
struct SmallIntegers {
  RandomBits bits;

  GPUBENCH_HOST_DEVICE std::int32_t operator()(std::int64_t i) const {
    return static_cast<std::int32_t>(bits(i) % 2049) - 1024;
  }
};

struct Constant {
  std::int64_t value;

  GPUBENCH_HOST_DEVICE std::int64_t operator()(std::int64_t /*index*/) const { return value; }
};

template <class T>
void measure_cub([[maybe_unused]] Case& c, [[maybe_unused]] Buffer<T> values,
                 [[maybe_unused]] Buffer<T> total) {
#if defined(GPUBENCH_CUDA)
  std::size_t bytes = 0;
  const auto sum = [&](void* scratch, Stream stream) {
    gpu::check(
        cub::DeviceReduce::Sum(scratch, bytes, values.data(), total.data(), values.size(), stream),
        "reducing with CUB");
  };
  sum(nullptr, c.place().stream);
  void* scratch = c.scratch(static_cast<std::int64_t>(bytes)).data();
  c.measure([&](Stream stream) { sum(scratch, stream); });
#endif
}

template <class T>
void reduce(Case& c) {
  const std::int64_t n = c.integer("n");
  const SmallIntegers generator{c.random_bits()};
  const auto values = c.input<T>(n, generator);
  const auto total = c.output<T>(1);
  c.work({.read = values.bytes(), .items = n});
  c.expect(total, Constant{fold(c.place(), n, std::int64_t{0}, generator, Sum{})});
  measure_cub(c, values, total);
}

Need cub_itself() {
  return {"missing_library", [](const Machine& machine) -> std::optional<std::string> {
            if (machine.backend == Backend::cuda) {
              return std::nullopt;
            }
            return "CUB runs only on an NVIDIA GPU";
          }};
}

GPUBENCH_TEMPLATE("primitives", "reduce", reduce, types<std::int32_t>("dtype"))
    .describe("The sum of n values")
    .axis("n", {1 << 28}, {.most = 0x1p34})
    .axis("variant", {"cub"})
    .sweep("n", over("n", powers_of_two(16, 28, 4)))
    .default_run({"n"})
    .needs("variant", "cub", cub_itself());

}  // namespace
}  // namespace gpubench
