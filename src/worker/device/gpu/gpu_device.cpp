#if defined(GPUBENCH_CUDA)
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#endif

#include <gpubench/detail/streaming.hpp>

#include "src/worker/device/gpu/activity_trace.hpp"
#include "src/worker/device/gpu/calibration.hpp"
#include "src/worker/device/gpu/event_timer.hpp"
#include "src/worker/device/gpu/gpu.hpp"
#include "src/worker/device/gpu/gpu_profiler.hpp"
#include "src/worker/device/gpu/graph_timer.hpp"
#include "src/worker/device/gpu/kernel_timer.hpp"
#include "src/worker/device/gpu/persisting_lines.hpp"
#include "src/worker/device/gpu/small_kernels.hpp"
#include "src/worker/device/gpu/stream_audit.hpp"
#include "src/worker/device/host_timer.hpp"

namespace gpubench::gpu {
namespace {

// A blocking stream, so that work on the default stream is ordered with it, and timed.
std::shared_ptr<std::remove_pointer_t<Stream>> make_stream(const DeviceRecord& record) {
  check(GPUBENCH_API(SetDevice)(static_cast<int>(*record.index)), "opening the GPU");
  Stream stream = nullptr;
  check(GPUBENCH_API(StreamCreate)(&stream), "opening the GPU");
  return {stream, [](Stream held) { static_cast<void>(GPUBENCH_API(StreamDestroy)(held)); }};
}

class GpuDevice final : public Device {
 public:
  GpuDevice(const DeviceRecord& record, std::int64_t eviction_bytes)
      : sensors_(open_sensors(record)),
        stream_(make_stream(record)),
        blocker_(stream_.get()),
        eviction_bytes_(eviction_bytes) {
    require_code_for(record);
  }

  Place place() const override { return {.on_host = false, .stream = stream_.get()}; }
  Sensors& sensors() override { return *sensors_; }
  std::int64_t eviction_bytes() const override { return eviction_bytes_; }

  void calibrate(DeviceRecord& record, TimerKind kind) override {
    allocate_global_variables(stream_.get());
    if (!record.timer_floor_us) {
      // First, so that its buffer and the eviction's never take memory together.
      record.ceilings = measure_memory_ceilings(*this, record);
      calibrate_timer(*this, kind, record);
    }
    step_us_ = record.timer_step_us.value_or(0);
    eviction_words();  // allocated now, so that a case sees how much memory is really free
  }

  std::optional<double> measure_flop_ceiling(std::string_view type,
                                             const WorkTimer& time_us) override {
    return measure_matrix_ceiling(*this, type, time_us);
  }

  void wait() override {
    const Status launch = GPUBENCH_API(GetLastError)();  // before ROCm 7, any later call erases it
    check(GPUBENCH_API(DeviceSynchronize)(), "running the benchmark's work");
    check(launch, "launching the benchmark's kernel");
  }

  // Reading leaves clean lines. Writing would leave dirty ones, which the timed kernel would have
  // to write back.
  void evict() override {
    const Buffer<std::uint32_t> words = eviction_words();
    persisting_lines_.release(words);
    streaming::read(words.data(), words.bytes(), eviction_sums_->buffer().data(), stream_.get());
  }

  void heat() override {
    for (int pass = 0; pass < 100; ++pass) {
      launch_heating_load(eviction_words(), stream_.get());
    }
    wait();
  }

  std::unique_ptr<DeviceTimer> make_timer(TimerKind kind, const TimedWork& work) override {
    if (kind == TimerKind::host || kind == TimerKind::events) {
      ActivityTrace::detach();  // these two include the host's time for launches
    }
    if (kind == TimerKind::host) {
      return std::make_unique<HostTimer>(*this, work);
    }
    if (kind == TimerKind::kernel) {
      return make_kernel_timer(*this, work, step_us_);
    }
    if (kind == TimerKind::graph) {
      return make_graph_timer(*this, blocker_, work);
    }
    return std::make_unique<EventTimer>(
        *this, kind == TimerKind::blocked_events ? &blocker_ : nullptr, work, step_us_);
  }

  CallFacts audit_streams(const TimedWork& work, std::int64_t number, Audit when) override {
    return gpu::audit_streams(*this, blocker_, work, number, when);
  }

  std::unique_ptr<Profiler> make_profiler() override { return make_gpu_profiler(); }

  void queue_delay(double microseconds) override { streaming::spin(microseconds, stream_.get()); }

  std::optional<double> measure_clock_mhz() override {
    return measure_core_clock_mhz(static_cast<double*>(clock_result_.get()), stream_.get());
  }

  // After a fault nothing more can be launched, and the worker is replaced.
  void end_case() override {
    if (GPUBENCH_API(DeviceSynchronize)() == GPUBENCH_API(Success) &&
        GPUBENCH_API(GetLastError)() == GPUBENCH_API(Success) && eviction_sums_) {
      persisting_lines_.release(eviction_words());
    }
    persisting_lines_.undo_settings();
  }

#if defined(GPUBENCH_CUDA)
  void in_range(const std::string& name, const std::function<void()>& action) override {
    nvtxRangePushA(name.c_str());
    const std::shared_ptr<void> pop(nullptr, [](void*) { nvtxRangePop(); });
    action();
  }

  void capture(const std::function<void()>& action) override {
    check(cudaProfilerStart(), "starting the profiler");
    const std::shared_ptr<void> stop(nullptr, [](void*) { cudaProfilerStop(); });
    action();
  }
#endif

 private:
  Buffer<std::uint32_t> eviction_words() {
    if (!eviction_sums_) {
      eviction_words_.emplace(place(), (eviction_bytes_ + 3) / 4);
      eviction_sums_.emplace(place(),
                             streaming::partial_sum_count(eviction_words_->buffer().bytes()));
      fill_with_random_bits(eviction_words_->buffer(), stream_.get());
    }
    return eviction_words_->buffer();
  }

  std::unique_ptr<Sensors> sensors_;  // first, to see the card's processes before this is one
  std::shared_ptr<std::remove_pointer_t<Stream>> stream_;
  Blocker blocker_;
  std::int64_t eviction_bytes_;
  std::optional<Temporary<std::uint32_t>> eviction_words_;
  std::optional<Temporary<std::uint32_t>> eviction_sums_;
  Allocation clock_result_ = allocate(place(), 1, sizeof(double), Memory::pinned);
  double step_us_ = 0;
  PersistingLines persisting_lines_{stream_.get()};
};

}  // namespace

std::unique_ptr<Device> open(const DeviceRecord& record,
                             std::optional<std::int64_t> eviction_bytes) {
  // Twice the cache is the least that works, as no GPU's replacement is exactly LRU.
  const std::int64_t fitting =
      std::max(2 * record.cache_bytes, std::min<std::int64_t>(4 * record.cache_bytes, 256 << 20));
  try {
    return std::make_unique<GpuDevice>(record, eviction_bytes.value_or(fitting));
  } catch (const DeviceError& error) {
    throw MachineError(record.name + " cannot be used: " + error.what());
  }
}

}  // namespace gpubench::gpu
