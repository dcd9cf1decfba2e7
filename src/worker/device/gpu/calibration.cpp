#include "src/worker/device/gpu/calibration.hpp"

#include <algorithm>

#include <gpubench/detail/blas.hpp>
#include <gpubench/detail/statistics.hpp>
#include <gpubench/detail/streaming.hpp>

#include "src/worker/device/gpu/small_kernels.hpp"
#include "src/worker/device/versions.hpp"

namespace gpubench::gpu {
namespace {

std::vector<double> samples_of(Device& device, TimerKind wanted, int count, const TimedWork& work) {
  const auto take = [&](TimerKind kind) {
    const auto timer = device.make_timer(kind, work);
    std::vector<double> samples;
    while (std::ssize(samples) < count) {
      samples.push_back(timer->sample_us(std::ssize(samples)));
    }
    return samples;
  };
  work.call();
  try {
    return take(wanted);
  } catch (const BlockerExpired&) {  // under a profiler, or CUDA_LAUNCH_BLOCKING
    return take(TimerKind::events);
  }
}

double best_us(Device& device, const std::function<void()>& call) {
  return std::ranges::min(
      samples_of(device, TimerKind::blocked_events, 3, {[](std::int64_t) {}, call, false}));
}

double matrix_tflops(Device& device, std::string_view type, int n, std::size_t element_bytes,
                     const Device::WorkTimer& time_us) {
  const Place place = device.place();
  const std::int64_t count = std::int64_t{n} * n;
  const Allocation factor = allocate(place, count, element_bytes);
  const Allocation product = allocate(place, count, std::max<std::size_t>(element_bytes, 2));
  fill_with_random_numbers(type, factor.get(), count, place.stream);  // zeros would run faster
  const Blas blas;
  const auto multiply = [&] {
    blas.multiply(type, n, factor.get(), factor.get(), product.get(), place.stream);
  };
  multiply();
  return 2.0 * n * n * n / time_us({[](std::int64_t) {}, multiply, false}) / 1e6;
}

}  // namespace

void calibrate_timer(Device& device, TimerKind kind, DeviceRecord& record) {
  Stream stream = device.place().stream;
  const auto empty_call = [&] { launch_empty(stream); };
  if (kind == TimerKind::graph) {
    const TimedWork work{[](std::int64_t) {}, empty_call, false};
    record.timer_floor_us = to_nanoseconds(median_of(samples_of(device, kind, 11, work)));
    record.timer_step_us = device.make_timer(kind, work)->step_us();
    return;
  }
  record.timer_floor_us = to_nanoseconds(
      median_of(samples_of(device, kind, 101, {[](std::int64_t) {}, empty_call, true})));

  // The step is the smallest gap among the times of slowly lengthening kernels.
  double length_us = 0;
  std::vector<double> times =
      samples_of(device, kind, 64,
                 {[&](std::int64_t number) { length_us = 0.03 * static_cast<double>(number); },
                  [&] { streaming::spin(length_us, stream); }, false});
  std::ranges::sort(times);
  constexpr double rounding_us = 0.004;  // equal tick counts can give times that differ by this
  double step_us = 2;
  for (std::size_t i = 1; i < times.size(); ++i) {
    const double gap_us = times[i] - times[i - 1];
    step_us = gap_us > rounding_us ? std::min(step_us, gap_us) : step_us;
  }
  record.timer_step_us = to_nanoseconds(step_us);
}

Ceilings measure_memory_ceilings(Device& device, const DeviceRecord& record) {
  const Place place = device.place();
  // Several times the cache, gone over several times: a sustained rate from little memory.
  const std::int64_t bytes =
      std::max<std::int64_t>(record.cache_bytes * 3, std::int64_t{448} << 20);
  constexpr int passes = 8;
  try {
    const Temporary<std::uint32_t> memory(place, bytes / 4);
    const Temporary<std::uint32_t> sums(place, streaming::partial_sum_count(bytes));
    fill_with_random_bits(memory.buffer(), place.stream);
    auto* data = reinterpret_cast<char*>(memory.buffer().data());
    const auto rate = [&](const std::function<void()>& call) {
      return static_cast<double>(bytes) * passes / best_us(device, call) / 1e3;
    };
    return {
        {"read_gb_per_s",
         rate([&] { streaming::read(data, bytes, sums.buffer().data(), place.stream, passes); })},
        {"copy_gb_per_s",
         rate([&] { streaming::copy(data + bytes / 2, data, bytes / 2, place.stream, passes); })},
        {"write_gb_per_s",
         rate([&] { streaming::write(data, 0x9e3779b9U, bytes, place.stream, passes); })},
    };
  } catch (const OutOfMemory&) {
    return {};
  }
}

std::optional<double> measure_matrix_ceiling(Device& device, std::string_view type,
                                             const Device::WorkTimer& time_us) {
  if (built_backend != Backend::cuda || cublas_library().problem()) {
    return std::nullopt;
  }
  try {
    if (type == "fp8" || type == "f16" || type == "bf16") {
      return matrix_tflops(device, type, 8192, type == "fp8" ? 1 : 2, time_us);
    }
    if (type == "f32" || type == "f64") {
      return matrix_tflops(device, type, 4096, type == "f32" ? 4 : 8, time_us);
    }
    return std::nullopt;
  } catch (const Blas::Unsupported&) {
    return std::nullopt;
  } catch (const DeviceError&) {  // no fault of the case that wanted the ceiling
    static_cast<void>(GPUBENCH_API(GetLastError)());
    return std::nullopt;
  } catch (const OutOfMemory&) {
    return std::nullopt;
  }
}

void require_code_for(const DeviceRecord& record) {
  const Status status = load_empty_kernel();
  if (status == GPUBENCH_API(Success)) {
    return;
  }
  const bool is_cuda = built_backend == Backend::cuda;
  throw MachineError("this gpubench was built for another architecture (" + built_architectures() +
                     ") than the " + record.name + "'s (" + record.architecture +
                     "): " + GPUBENCH_API(GetErrorString)(status) + "; rebuild with " +
                     (is_cuda ? "-DCMAKE_CUDA_ARCHITECTURES=" + record.architecture.substr(3)
                              : "-DCMAKE_HIP_ARCHITECTURES=" + record.architecture));
}

}  // namespace gpubench::gpu
